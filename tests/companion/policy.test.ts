import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withWholeCounts } from '../../companion/repairs/token-counts.ts';
import { AwakeTimer } from '../../companion/requests/awake-timer.ts';
import { applyRetryCount } from '../../companion/requests/retry-count.ts';
import { DEFAULT_SETTINGS, restoreSettings, withChange } from '../../lib/companion/settings.ts';
import { mayFallBack, planRetry, planTimeout } from '../../lib/requests/in-place.ts';

const SEEDED = { seed: 5 };

test('no run of failures gets more retries than the count, or adds more than the cap', async () => {
  const retryAfters = fc.array(fc.constantFrom(0, 5000, 60_000, 7_200_000), { minLength: 30, maxLength: 30 });
  const property = fc.property(retryAfters, fc.nat(12), fc.nat(12), fc.nat(12), (waits, own, count, cap) => {
    const host = { covers: true, count: own, longestWaitMs: 10_000 };
    let [done, added] = [0, 0];
    for (const providerRetryAfterMs of waits) {
      const plan = planRetry({ providerRetryAfterMs }, host, { count, done, capLeft: cap - added });
      if (!plan) break;
      expect(plan.by === 'host').toBe(providerRetryAfterMs <= 10_000);
      [done, added] = [done + 1, added + Number(plan.isAdded)];
    }
    expect(done).toBeLessThanOrEqual(Math.min(count, own + cap));
    expect(added).toBeLessThanOrEqual(cap);
  });
  await fc.assert(property, SEEDED);
});

test('the count also bounds a provider that retries without end', () => {
  const policyAfter = (done) => {
    const step = { failure: { code: 'AUTH' }, retryPolicy: { mode: 'always', maxDelayMs: 10_000 } };
    applyRetryCount(step, step.failure, { count: 2, done, capLeft: 0 });
    return step.retryPolicy;
  };
  expect(policyAfter(1)).toMatchObject({ mode: 'always' });
  expect(policyAfter(2)).toBeUndefined();
});

test('a timeout that may not retry still ends the hold', () => {
  const wanted = { timeoutSeconds: 5, timeoutAction: 'retry' };
  const giveUp = { afterMs: 5000, action: 'give-up' };
  expect(planTimeout({ status: 500 }, wanted, 1)).toEqual({ afterMs: 5000, action: 'retry' });
  expect(planTimeout({ status: 500 }, wanted, 0)).toEqual(giveUp);
  expect(planTimeout({ status: 429, providerRetryAfterMs: 86_400_000 }, wanted, 1)).toEqual(giveUp);
});

test('no fallback follows output', () => {
  expect([false, true].map((outputBegan) => mayFallBack({ code: 'QUOTA' }, outputBegan))).toEqual([
    true,
    false,
  ]);
});

test('whatever a provider counts becomes a whole number, and sound usage is left alone', async () => {
  const count = fc.oneof(fc.double(), fc.integer(), fc.string(), fc.constantFrom(null, undefined, -0, -0.2));
  const property = fc.property(count, (inputTokens) => {
    const repaired = withWholeCounts({ inputTokens, outputTokens: 3, note: 'kept' });
    expect(JSON.parse(JSON.stringify(repaired))).toEqual({ ...repaired, outputTokens: 3, note: 'kept' });
    expect(Number.isSafeInteger(repaired.inputTokens) && repaired.inputTokens >= 0).toBe(true);
    expect(withWholeCounts(repaired)).toBe(repaired);
  });
  await fc.assert(property, SEEDED);
});

test.each([8 * 3600_000, -3600_000])('a clock that jumps by %i ms does not move a timeout', (jump) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const due = vi.fn();
  const timer = new AwakeTimer(10_000, due, () => {});
  vi.advanceTimersByTime(4000);
  vi.setSystemTime(Date.now() + jump);
  vi.advanceTimersByTime(6000);
  expect([due.mock.calls.length, timer.at - Date.now()]).toEqual([0, 1000]);
  vi.advanceTimersByTime(1000);
  expect(due).toHaveBeenCalledOnce();
});

test('a spoilt stored field takes its default and spoils no other', () => {
  expect(restoreSettings({ hold: false, turnCap: 'many' })).toEqual({ ...DEFAULT_SETTINGS, hold: false });
  expect(restoreSettings(null)).toEqual(DEFAULT_SETTINGS);
});

test("a change of one provider's limit leaves the others", () => {
  const limits = [
    ['a', 5],
    ['b', 6],
    ['a', null],
  ].map(([provider, perMinute]) => ({ rateLimit: { provider, perMinute } }));
  expect(limits.reduce(withChange, DEFAULT_SETTINGS).rateLimits).toEqual([{ provider: 'b', perMinute: 6 }]);
});
