import * as v from 'valibot';
import type { Failure } from '../wire/session-events.ts';

const delayMs = v.pipe(v.number(), v.gtValue(0), v.finite());

/** dsh's `retryPolicy` setting, with its defaults. */
export const retryPolicySchema = v.strictObject({
  mode: v.picklist(['normal', 'always']),
  maxRetries: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 5),
  retryableCodes: v.optional(
    v.pipe(
      v.array(v.pipe(v.string(), v.nonEmpty())),
      v.nonEmpty(),
      v.check((codes) => new Set(codes).size === codes.length, 'retryableCodes must not repeat'),
    ),
    ['EMPTY_RESPONSE', 'RATE_LIMIT', 'SERVER', 'TIMEOUT', 'TRANSPORT'],
  ),
  backoff: v.optional(
    v.pipe(
      v.strictObject({
        initialDelayMs: v.optional(delayMs, 500),
        maxDelayMs: v.optional(delayMs, 10_000),
        jitterRatio: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0.1),
      }),
      v.check(
        (backoff) => backoff.initialDelayMs <= backoff.maxDelayMs,
        'initialDelayMs is above maxDelayMs',
      ),
    ),
    {},
  ),
});

export type RetryPolicy = v.InferOutput<typeof retryPolicySchema>;

/** What `llm/retry` says of retry number `retry`, counted from 1, or nothing when the policy gives up. */
export function planRetry(policy: RetryPolicy, failure: Failure, retry: number) {
  const { mode, maxRetries, retryableCodes } = policy;
  const { initialDelayMs, maxDelayMs, jitterRatio } = policy.backoff;
  const asked = failure.providerRetryAfterMs ?? 0;
  const normal = mode === 'normal';
  if (normal && (retry > maxRetries || !retryableCodes.includes(failure.code) || asked > maxDelayMs)) return;
  const doubled = Math.min(initialDelayMs * 2 ** (retry - 1), maxDelayMs);
  const jittered = Math.min(doubled * (1 + jitterRatio * (2 * Math.random() - 1)), maxDelayMs);
  const limits = normal ? [maxRetries, retryableCodes.toSorted()] : [];
  return {
    mode,
    policyKey: JSON.stringify([mode, ...limits, initialDelayMs, maxDelayMs, jitterRatio]),
    retry,
    ...(normal && { maxRetries }),
    delayMs: asked > 0 && asked <= maxDelayMs ? asked : jittered,
    failure,
  };
}
