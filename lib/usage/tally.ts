import { CURRENCIES, type Currency } from './preferences.ts';
import type { Rate } from './prices.ts';
import { type Row, type Tokens, tokensIn } from './row.ts';

const one = (condition: unknown) => (condition ? 1 : 0);
const decodeMsOf = ({ outcome, output, durationMs, firstTokenMs }: Row) =>
  outcome === 'ok' && output && durationMs && firstTokenMs !== undefined ? durationMs - firstTokenMs : 0;

/** What is summed over requests. `Tally.add` reads the first six by position. */
const MEASURES = {
  input: (row) => row.input ?? 0,
  cacheRead: (row) => row.cacheRead ?? 0,
  cacheWrite: (row) => row.cacheWrite ?? 0,
  output: (row) => row.output ?? 0,
  /** Requests that reported any tokens. */
  metered: (row) => one(tokensIn(row)),
  requests: () => 1,
  /** Requests that were answered, at least in part, and whose tokens are not all known. */
  unreported: (row) =>
    one(row.odd || (!tokensIn(row) && (row.outcome === 'ok' || row.firstTokenMs !== undefined))),
  reasoning: (row) => row.reasoning ?? 0,
  reasoningCount: (row) => one(row.reasoning !== undefined),
  firstTokenMs: (row) => row.firstTokenMs ?? 0,
  firstTokenCount: (row) => one(row.firstTokenMs !== undefined),
  decodeMs: decodeMsOf,
  decodeTokens: (row) => (decodeMsOf(row) ? (row.output ?? 0) : 0),
} satisfies Record<string, (row: Row) => number>;

const MEASURE_NAMES = Object.keys(MEASURES);
export const MEASURE_COUNT = MEASURE_NAMES.length;
export const measuresOf = (row: Row): number[] => Object.values(MEASURES).map((measure) => measure(row));

/** The two are never added together without the user's own exchange rate. */
export type Money = Record<Currency, number>;

export interface Totals extends Record<keyof typeof MEASURES, number> {
  failed: number;
  /** Requests whose cost is missing from `spent`. */
  unpriced: number;
  /** Requests that a subscription covers, and what they would have cost without one. */
  covered: number;
  coveredValue: Money;
  spent: Money;
  /** Of `spent`, on failed attempts. */
  wasted: Money;
  /** What cached input would have cost more as plain input. */
  saved: Money;
}

/** Replies came, and none with a token count, so sums of zero would be untrue. */
export const lacksTokens = ({ metered, unreported }: Totals): boolean => metered === 0 && unreported > 0;

/** What requests that are added together have in common. */
export interface Terms {
  rate: Rate | undefined;
  subscription: boolean;
  failed: boolean;
}

const noMoney = (): Money => ({ USD: 0, CNY: 0 });

export class Tally {
  readonly #sums = new Float64Array(MEASURE_COUNT);
  readonly #share = noShare();
  readonly #rest = { failed: 0, coveredValue: noMoney(), wasted: noMoney(), saved: noMoney() };

  /** Adds the measures that begin at `values[at]`, and returns what they come to. */
  add(values: ArrayLike<number>, at: number, { rate, subscription, failed }: Terms): Share {
    const sums = this.#sums;
    for (let index = 0; index < MEASURE_COUNT; index++)
      sums[index] = (sums[index] ?? 0) + (values[at + index] ?? 0);
    const input = values[at] ?? 0;
    const cacheRead = values[at + 1] ?? 0;
    const cacheWrite = values[at + 2] ?? 0;
    const output = values[at + 3] ?? 0;
    const metered = values[at + 4] ?? 0;
    const requests = values[at + 5] ?? 0;
    const share = {
      requests,
      tokens: input + cacheRead + cacheWrite + output,
      spent: noMoney(),
      unpriced: rate || subscription ? 0 : metered,
      covered: subscription ? requests : 0,
    };

    const rest = this.#rest;
    if (failed) rest.failed += requests;
    if (rate) {
      const cost = costOf({ input, cacheRead, cacheWrite, output }, rate);
      addMoney(subscription ? rest.coveredValue : share.spent, rate.currency, cost);
      if (failed && !subscription) addMoney(rest.wasted, rate.currency, cost);
      const saved = cacheRead * (rate.input - rate.cacheRead) + cacheWrite * (rate.input - rate.cacheWrite);
      if (!subscription) addMoney(rest.saved, rate.currency, saved / 1e6);
    }
    addShare(this.#share, share);
    return share;
  }

  merge(other: Tally): void {
    this.#sums.set(other.#sums.map((sum, index) => sum + (this.#sums[index] ?? 0)));
    addShare(this.#share, other.#share);
    this.#rest.failed += other.#rest.failed;
    for (const name of ['coveredValue', 'wasted', 'saved'] as const) {
      for (const currency of CURRENCIES) this.#rest[name][currency] += other.#rest[name][currency];
    }
  }

  get totals(): Totals {
    const sums = Object.fromEntries(MEASURE_NAMES.map((name, index) => [name, this.#sums[index]]));
    const { spent, unpriced, covered } = this.#share;
    return { ...sums, ...this.#rest, spent, unpriced, covered } as Totals;
  }
}

export type Cost = Pick<Totals, 'spent' | 'unpriced' | 'covered'>;

/** The few figures that a line in a list needs. */
export interface Share extends Cost {
  requests: number;
  tokens: number;
}

export const noShare = (): Share => ({ requests: 0, tokens: 0, spent: noMoney(), unpriced: 0, covered: 0 });

export function addShare(sum: Share, share: Share): void {
  sum.requests += share.requests;
  sum.tokens += share.tokens;
  sum.spent.USD += share.spent.USD;
  sum.spent.CNY += share.spent.CNY;
  sum.unpriced += share.unpriced;
  sum.covered += share.covered;
}

function addMoney(sum: Money, currency: Currency, amount: number): void {
  if (currency === 'USD') sum.USD += amount;
  else sum.CNY += amount;
}

export function costOf({ input = 0, cacheRead = 0, cacheWrite = 0, output = 0 }: Tokens, rate: Rate): number {
  return (
    (input * rate.input + cacheRead * rate.cacheRead + cacheWrite * rate.cacheWrite + output * rate.output) /
    1e6
  );
}
