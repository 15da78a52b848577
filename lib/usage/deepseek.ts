import type { Currency } from './preferences.ts';

/** Off-peak, for each million tokens. Peak is exactly double. */
type Rates = [cacheHit: number, cacheMiss: number, output: number];
export type DatedPrice = { from: number } & Record<Currency, Rates>;

const HOUR = 3600_000;
const DAY = 24 * HOUR;
const BEIJING = 8 * HOUR;
const beijingMidnight = (date: string) => Date.parse(date) - BEIJING;

const PEAK_SINCE = beijingMidnight('2026-08-17');
const QUIET_WEEKENDS_SINCE = beijingMidnight('2026-08-23');
const HOLIDAYS = [
  ['2026-09-25', '2026-09-27'],
  ['2026-10-01', '2026-10-07'],
  ['2027-01-01', '2027-01-01'],
].map(([first = '', last = '']) => ({ from: beijingMidnight(first), to: beijingMidnight(last) + DAY }));

/** From here on the year's holidays are not known, and every weekday has peak hours. */
export const HOLIDAYS_KNOWN_UNTIL = beijingMidnight('2027-01-04');

const FLASH: DatedPrice = { from: beijingMidnight('2026-09-10'), USD: [0.003, 0.15, 0.6], CNY: [0.02, 1, 4] };

/** Each model's prices, oldest first. USD and CNY are two lists, not a conversion. */
export const DEEPSEEK_PRICES = new Map<string, DatedPrice[]>([
  ['deepseek-flash', [FLASH]],
  ['deepseek-v4-flash-vision-exp', [FLASH]],
  [
    'deepseek-v4-flash',
    [
      { from: 0, USD: [0.0028, 0.14, 0.28], CNY: [0.02, 1, 2] },
      { from: PEAK_SINCE, USD: [0.007, 0.22, 0.66], CNY: [0.05, 1.5, 4.5] },
      FLASH,
    ],
  ],
  [
    'deepseek-v4-pro',
    [
      { from: 0, USD: [0.003625, 0.435, 0.87], CNY: [0.025, 3, 6] },
      { from: PEAK_SINCE, USD: [0.022, 0.66, 1.98], CNY: [0.15, 4.5, 13.5] },
    ],
  ],
]);

export const DEEPSEEK_PROVIDERS = ['deepseek-official', 'deepseek-account', 'deepseek'];

/** 09:00 to 12:00 and 14:00 to 18:00 in Beijing, on working days. */
export function isPeak(time: number): boolean {
  const hour = ((time + BEIJING) % DAY) / HOUR;
  if (time < PEAK_SINCE || hour < 9 || (hour >= 12 && hour < 14) || hour >= 18) return false;
  // 1970 began on a Thursday.
  const sinceMonday = (Math.floor((time + BEIJING) / DAY) + 3) % 7;
  if (sinceMonday >= 5 && time >= QUIET_WEEKENDS_SINCE) return false;
  return !HOLIDAYS.some(({ from, to }) => time >= from && time < to);
}
