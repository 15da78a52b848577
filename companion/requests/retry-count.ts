import type { Failure } from '../../lib/requests/failure.ts';
import { planRetry, type RetryPlan } from '../../lib/requests/in-place.ts';
import type { EndedStep } from '../dsh.ts';

/**
 * Puts the user's retry count in place of the provider's, before dsh's retry plugin reads it. dsh then does the
 * waiting, logging and showing as it always does.
 */
export function applyRetryCount(
  step: EndedStep,
  failure: Failure,
  budget: { count: number; done: number; capLeft: number },
): RetryPlan | undefined {
  const policy = step.retryPolicy;
  if (!policy) return;
  const host = {
    covers: policy.retryableCodes?.includes(failure.code ?? '') ?? true,
    count: policy.maxRetries ?? Number.POSITIVE_INFINITY,
    longestWaitMs: policy.maxDelayMs,
  };
  const plan = planRetry(failure, host, budget);
  if (plan?.by !== 'host') step.retryPolicy = undefined;
  else if (policy.mode === 'normal') step.retryPolicy = { ...policy, maxRetries: budget.count };
  return plan;
}
