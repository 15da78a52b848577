import * as v from 'valibot';
import { BACKOFF, backoffMs, DEFAULT_ATTEMPT_CAP } from './backoff.ts';
import type { Card } from './card.ts';
import { classify, isPassing } from './classes.ts';
import type { Range } from './whole-number.ts';

export const AUTO_RANGES = { cap: { min: 1, max: 20 }, firstWaitSeconds: { min: 1, max: 3600 } };
export const AUTO_DEFAULTS = {
  on: false,
  cap: DEFAULT_ATTEMPT_CAP,
  firstWaitSeconds: BACKOFF.firstMs / 1000,
};

const orBlank = ({ min, max }: Range) =>
  v.nullish(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)));

/** A field that is absent or `null` takes its default. */
export const AutoSettings = v.object({
  on: v.optional(v.boolean()),
  cap: orBlank(AUTO_RANGES.cap),
  firstWaitSeconds: orBlank(AUTO_RANGES.firstWaitSeconds),
});
export type AutoSettings = v.InferOutput<typeof AutoSettings>;

/** Past this, a failure or a countdown is from before a sleep or an outage, and the user decides. */
export const STALE_MS = 120_000;

/** What auto-continue does about a failure that was seen as it happened. */
export function planAuto(card: Card, settings: AutoSettings, now: number): Pick<Card, 'plan' | 'refusal'> {
  // A stranded prompt would run unasked, and a subagent is its parent's to direct.
  const isEligible = isPassing(classify(card.failure)) && card.stranded === 0 && !card.subagent;
  if (!settings.on || !isEligible || now - card.time > STALE_MS) return {};
  if (card.streak >= (settings.cap ?? AUTO_DEFAULTS.cap)) return { refusal: { kind: 'cap' } };
  const firstMs = 1000 * (settings.firstWaitSeconds ?? AUTO_DEFAULTS.firstWaitSeconds);
  return { plan: { by: 'auto', at: now + backoffMs(card.streak + 1, card.failure, Math.random(), firstMs) } };
}
