import { snapshot } from '../../.wxt/prices.ts';
import { isSameRoute } from '../requests/turn.ts';
import { entryOf } from '../util/maps.ts';
import { DEEPSEEK_PRICES, DEEPSEEK_PROVIDERS, isPeak } from './deepseek.ts';
import type { Currency, Preferences } from './preferences.ts';
import { promptOf, type Route, type Row } from './row.ts';

/** USD for each million tokens of a request whose prompt is larger than `above`. */
export type ListedTier = [
  above: number,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
];
export interface PriceSnapshot {
  date: string;
  providers: Record<string, Record<string, ListedTier[]>>;
  /** Of each provider's own API. */
  domains: Record<string, string[]>;
}

const listed: PriceSnapshot = snapshot;
export const PRICES_DATE = listed.date;
export const PRICED_PROVIDERS = Object.keys(listed.providers);
export const VENDOR_DOMAINS = new Map(Object.entries(listed.domains));

/** Providers that are paid for by the month. Anyone can name a relay like one, so only known ids count. */
const PLAN = /^(opencode-go|github-copilot|openai-codex|google-ai-ultra|zai)$|-coding|-token-plan/;
const SUBSCRIPTIONS = new Set(['dsh-opencode-go', ...PRICED_PROVIDERS.filter((id) => PLAN.test(id))]);

/** For each million tokens. */
export interface Rate {
  currency: Currency;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Tariff {
  subscription: boolean;
  /** Nothing for a model that has no price. */
  rateAt(time: number, tier: number): Rate | undefined;
}

function tiersOf(provider: string, model: string): ListedTier[] {
  const tiers = listed.providers[provider]?.[model];
  return Array.isArray(tiers) ? tiers : [];
}

const thresholds = new Map<string, number[]>();
for (const [model, tiers] of Object.values(listed.providers).flatMap(Object.entries<ListedTier[]>)) {
  if (tiers.length > 1)
    thresholds.set(model, [...(thresholds.get(model) ?? []), ...tiers.map(([above]) => above)]);
}

/** The highest price step, of any provider of its model, that a request's prompt is above. */
export function tierOf(row: Row): number {
  return Math.max(0, ...(thresholds.get(row.model)?.filter((above) => promptOf(row) > above) ?? []));
}

function ruleFor({ providers }: Preferences, provider: string) {
  const rule = providers.find((other) => other.provider === provider);
  const { pricedAs = provider, multiplier = 1, subscription = SUBSCRIPTIONS.has(provider) } = rule ?? {};
  return { pricedAs, multiplier, subscription };
}

function rateFinder(preferences: Preferences, route: Route): Tariff['rateAt'] {
  const { currency, cnyPerUsd } = preferences;
  const { pricedAs, multiplier } = ruleFor(preferences, route.provider);
  const scaled = (rate: Rate, factor: number): Rate => {
    const exchange =
      rate.currency !== currency && cnyPerUsd && (currency === 'CNY' ? cnyPerUsd : 1 / cnyPerUsd);
    const by = factor * (exchange || 1);
    return {
      currency: exchange ? currency : rate.currency,
      input: rate.input * by,
      output: rate.output * by,
      cacheRead: rate.cacheRead * by,
      cacheWrite: rate.cacheWrite * by,
    };
  };

  const own = preferences.models.find((price) => isSameRoute(price, route));
  if (own) {
    const rate = scaled(
      { ...own, cacheRead: own.cacheRead ?? own.input, cacheWrite: own.cacheWrite ?? own.input },
      1,
    );
    return () => rate;
  }
  if (DEEPSEEK_PROVIDERS.includes(pricedAs)) {
    const eras = (DEEPSEEK_PRICES.get(route.model) ?? []).map((price) => {
      const [cacheRead, input, output] = price[currency];
      const rate = { currency, input, output, cacheRead, cacheWrite: input };
      return { from: price.from, offPeak: scaled(rate, multiplier), peak: scaled(rate, 2 * multiplier) };
    });
    return (time) => {
      const era = eras.findLast(({ from }) => time >= from);
      return isPeak(time) ? era?.peak : era?.offPeak;
    };
  }
  const steps = tiersOf(pricedAs, route.model).map(([above, input, output, cacheRead, cacheWrite]) => ({
    above,
    rate: scaled(
      { currency: 'USD', input, output, cacheRead: cacheRead || input, cacheWrite: cacheWrite || input },
      multiplier,
    ),
  }));
  return (_time, tier) => steps.findLast(({ above }) => tier >= above)?.rate;
}

export type Pricer = (route: Route) => Tariff;

/** Prices go by provider and model together, so a relay has none until the user gives it some. */
export function pricerFor(preferences: Preferences): Pricer {
  const tariffs = new Map<string, Map<string, Tariff>>();
  return (route) =>
    entryOf(
      entryOf(tariffs, route.provider, () => new Map<string, Tariff>()),
      route.model,
      () => ({
        subscription: ruleFor(preferences, route.provider).subscription,
        rateAt: rateFinder(preferences, route),
      }),
    );
}
