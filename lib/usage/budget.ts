import { lastDays, monthOf, type Range } from './days.ts';
import type { Currency } from './preferences.ts';
import type { Totals } from './tally.ts';

export const PERIODS = ['daily', 'monthly'] as const;
export type Period = (typeof PERIODS)[number];

export const rangeOfPeriod = (period: Period, now: number): Range =>
  period === 'daily' ? lastDays(1, now) : monthOf(now);

export interface Budget extends Range {
  period: Period;
  currency: Currency;
  limit: number;
  spent: number;
  /** The highest mark that is reached, in per cent. */
  level: 0 | 80 | 100;
  /** Some spending is left out: it has no price, or is in the other currency and there is no exchange rate. */
  isPartial: boolean;
}

/** Sums of prices are not exact in binary, and 0.1 + 0.7 has to reach 80 % of 1. */
const SLACK = 1e-9;

export function standingOf(limit: number, currency: Currency, { spent, unpriced }: Totals) {
  const used = spent[currency] / limit + SLACK;
  const level: Budget['level'] = used >= 1 ? 100 : used >= 0.8 ? 80 : 0;
  const isPartial = unpriced > 0 || spent[currency === 'USD' ? 'CNY' : 'USD'] > 0;
  return { currency, limit, spent: spent[currency], level, isPartial };
}
