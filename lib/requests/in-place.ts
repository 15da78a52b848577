import { classify, isPassing } from './classes.ts';
import type { Failure } from './failure.ts';

/** A Retry-After beyond this is for a person to decide on. */
const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** What the host does about a provider's failures by itself. */
export interface HostRetries {
  /** Whether it retries this kind of failure at all. */
  covers: boolean;
  count: number;
  /** It gives up on a longer Retry-After. */
  longestWaitMs: number;
}

export interface RetryPlan {
  /** Who waits and resends. */
  by: 'host' | 'companion';
  /** The host would not have made this attempt, so it counts against the turn's cap. */
  isAdded: boolean;
}

/** Whether a request gets another attempt under the user's own retry count. */
export function planRetry(
  failure: Failure,
  host: HostRetries,
  budget: { count: number; done: number; capLeft: number },
): RetryPlan | undefined {
  const retryAfterMs = failure.providerRetryAfterMs ?? 0;
  if (!host.covers || budget.done >= budget.count || retryAfterMs > LONGEST_RETRY_AFTER_MS) return;
  const by = retryAfterMs > host.longestWaitMs ? 'companion' : 'host';
  const isAdded = by === 'companion' || budget.done >= host.count;
  return isAdded && budget.capLeft <= 0 ? undefined : { by, isAdded };
}

/** What becomes of a hold that nobody answers. One that may not be retried is given up, so that it does end. */
export function planTimeout(
  failure: Failure,
  wanted: { timeoutSeconds: number; timeoutAction: 'retry' | 'give-up' },
  capLeft: number,
): { afterMs: number; action: 'retry' | 'give-up' } | undefined {
  if (wanted.timeoutSeconds === 0) return;
  const afterMs = wanted.timeoutSeconds * 1000;
  const retryAfterMs = failure.providerRetryAfterMs ?? 0;
  const mayRetry = capLeft > 0 && isPassing(classify(failure)) && retryAfterMs <= LONGEST_RETRY_AFTER_MS;
  return wanted.timeoutAction === 'retry' && mayRetry
    ? { afterMs: Math.max(afterMs, retryAfterMs), action: 'retry' }
    : { afterMs, action: 'give-up' };
}

/** Another route helps only where the account is at fault, and must not repeat what the user has begun to read. */
export function mayFallBack(failure: Failure, outputBegan: boolean): boolean {
  return !outputBegan && ['quota', 'bad-key'].includes(classify(failure));
}
