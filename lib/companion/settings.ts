import * as v from 'valibot';
import { Id, upTo } from '../messages/fields.ts';
import { Route } from '../requests/turn.ts';

export const RANGES = {
  timeoutSeconds: { min: 0, max: 7 * 86_400 },
  retryCount: { min: 0, max: 100 },
  turnCap: { min: 0, max: 100 },
  intervalMs: { min: 0, max: 600_000 },
  perMinute: { min: 1, max: 100_000 },
};
export const MAX_FALLBACKS = 8;
const MAX_RATE_LIMITS = 100;

const whole = (name: keyof typeof RANGES) =>
  v.pipe(v.number(), v.integer(), v.minValue(RANGES[name].min), v.maxValue(RANGES[name].max));

const FIELDS = {
  hold: v.boolean(),
  /** 0 holds without end. */
  timeoutSeconds: whole('timeoutSeconds'),
  timeoutAction: v.picklist(['retry', 'give-up']),
  /** For every provider. `null` leaves each its own. */
  retryCount: v.nullable(whole('retryCount')),
  /** The most attempts that the companion adds to one turn unasked. */
  turnCap: whole('turnCap'),
  intervalMs: whole('intervalMs'),
  rateLimits: upTo(MAX_RATE_LIMITS, v.object({ provider: Id, perMinute: whole('perMinute') })),
  fallbacks: upTo(MAX_FALLBACKS, Route),
};

export const CompanionSettings = v.object(FIELDS);
export type CompanionSettings = v.InferOutput<typeof CompanionSettings>;

export const DEFAULT_SETTINGS: CompanionSettings = {
  hold: true,
  timeoutSeconds: 600,
  timeoutAction: 'give-up',
  retryCount: null,
  turnCap: 10,
  intervalMs: 0,
  rateLimits: [],
  fallbacks: [],
};

/** Names only what the user edited, so that two tabs lose neither edit. A limit of `null` is lifted. */
export const SettingsChange = v.partial(
  v.strictObject({
    ...v.omit(CompanionSettings, ['rateLimits']).entries,
    rateLimit: v.object({ provider: Id, perMinute: v.nullable(whole('perMinute')) }),
  }),
);
export type SettingsChange = v.InferOutput<typeof SettingsChange>;

export function withChange(settings: CompanionSettings, { rateLimit, ...fields }: SettingsChange) {
  const rateLimits = settings.rateLimits.filter(({ provider }) => provider !== rateLimit?.provider);
  if (rateLimit?.perMinute) rateLimits.push({ provider: rateLimit.provider, perMinute: rateLimit.perMinute });
  return v.parse(CompanionSettings, { ...settings, ...fields, rateLimits });
}

/** A stored field that is missing or spoilt takes its default, and spoils no other. */
export function restoreSettings(stored: unknown): CompanionSettings {
  const sound = Object.entries(FIELDS).flatMap(([name, schema]) => {
    const field = v.safeParse(schema, Object(stored)[name]);
    return field.success ? [[name, field.output]] : [];
  });
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(sound) };
}
