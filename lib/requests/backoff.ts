import type { Failure } from './failure.ts';

/** How many automatic attempts one turn gets by default, from everything automatic together. */
export const DEFAULT_ATTEMPT_CAP = 3;

export const BACKOFF = { firstMs: 10_000, maxMs: 300_000, jitter: 0.2 };

/**
 * The wait before automatic attempt number `attempt`, counted from 1. It doubles each time, and is never shorter
 * than the provider's Retry-After. `random`, from 0 to 1, spreads sessions that failed together.
 */
export function backoffMs(
  attempt: number,
  { providerRetryAfterMs = 0 }: Failure,
  random = Math.random(),
  firstMs = BACKOFF.firstMs,
): number {
  const doubled = Math.min(firstMs * 2 ** (attempt - 1), Math.max(firstMs, BACKOFF.maxMs));
  return Math.ceil(Math.max(doubled, providerRetryAfterMs) + doubled * BACKOFF.jitter * random);
}
