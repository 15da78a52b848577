import * as v from 'valibot';
import { upTo } from '../messages/fields.ts';
import { Currency } from './preferences.ts';
import { Instant, Name } from './row.ts';

export const QUOTA_WINDOWS = ['rolling', 'weekly', 'monthly'] as const;
export const MAX_ACCOUNTS = 20;
export const QUOTA_REFRESH_MS = 60_000;

const Window = v.object({ percent: v.pipe(v.number(), v.minValue(0), v.maxValue(100)), resetsAt: Instant });
const Wallet = v.object({ currency: Currency, amount: v.pipe(v.number(), v.finite()), isBonus: v.boolean() });
export type Wallet = v.InferOutput<typeof Wallet>;

/** The last good reading, if there has been one. It is stale when a later read has failed. */
const lastGood = <Schema extends v.GenericSchema>(value: Schema) =>
  v.object({ value: v.optional(value), readAt: v.optional(Instant), stale: v.boolean() });

export const Windows = v.object({ rolling: Window, weekly: Window, monthly: Window });
export type Windows = v.InferOutput<typeof Windows>;

export const Quota = v.object({
  accounts: upTo(
    MAX_ACCOUNTS,
    v.object({ id: Name, name: Name, source: v.optional(Name), ...lastGood(Windows).entries }),
  ),
  /** The plan's plugin went over to another account by itself. */
  fallback: v.optional(v.object({ from: Name, to: Name, reason: Name, at: Instant })),
  balance: v.optional(lastGood(upTo(8, Wallet))),
});
export type Quota = v.InferOutput<typeof Quota>;
