import * as fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { backoffMs } from '../../lib/requests/backoff.ts';
import { classify, FAILURE_CLASSES, isPassing } from '../../lib/requests/classes.ts';
import { Failure, safeFailure } from '../../lib/requests/failure.ts';

test.each([
  [{ code: 'RATE_LIMIT', status: 429, message: '' }, 'rate-limit'],
  [{ code: 'QUOTA', status: 429 }, 'quota'],
  [{ code: 'QUOTA', status: 401 }, 'quota'],
  [{ code: 'HTTP_402' }, 'quota'],
  [{ code: 'RATE_LIMIT', status: 429, message: '余额不足或无可用资源包' }, 'quota'],
  [{ code: 'AUTH', status: 403 }, 'bad-key'],
  [{ code: 'MISSING_CREDENTIAL' }, 'bad-key'],
  [{ code: 'HTTP_404', status: 404 }, 'unknown-model'],
  [{ code: 'INVALID_REQUEST', status: 400, message: 'Model Not Exist' }, 'unknown-model'],
  [{ code: 'CONTEXT_WINDOW_EXCEEDED', status: 400 }, 'context-overflow'],
  [{ code: 'UNSUPPORTED_CONTENT' }, 'invalid-request'],
  [{ code: 'SERVER', status: 500, message: 'upstream said 401 invalid api key' }, 'server'],
  [{ code: 'AUTH', message: '500 upstream said 401' }, 'server'],
  [{ code: 'QUOTA', status: 503, message: 'quota exceeded on a backend' }, 'server'],
  [{ code: 'SERVER', status: 504 }, 'timeout'],
  [{ code: 'TRANSPORT', message: 'fetch failed' }, 'network'],
  [{ code: 'TRANSPORT', message: 'Stream ended without finish_reason' }, 'cut-stream'],
  [{ code: 'STREAM_CLOSED' }, 'cut-stream'],
  [{ code: 'EMPTY_RESPONSE' }, 'empty-reply'],
  [{ code: 'INVALID_TOOL_ARGUMENTS' }, 'invalid-tool-call'],
  [{ code: 'CONTENT_REFUSED' }, 'content-refused'],
  [{ code: 'MODEL_SWITCH_COMPACTION_FAILED' }, 'context-overflow'],
  [{ code: 'PI_AI_ERROR', message: 'we saw a 429 once' }, 'unknown'],
  [{}, 'unknown'],
])('%j is %s, before and after redaction', (failure, expected) => {
  expect(classify(failure)).toBe(expected);
  expect(classify(safeFailure(failure))).toBe(expected);
});

test('only faults that pass by themselves count as passing', () => {
  expect(FAILURE_CLASSES.filter((name) => !isPassing(name))).toEqual([
    'quota',
    'bad-key',
    'unknown-model',
    'context-overflow',
    'invalid-request',
    'content-refused',
    'unknown',
  ]);
});

test('an odd field is dropped and the rest of the failure stays', () => {
  const odd = { code: 'SERVER', status: 'teapot', requestId: '<b>', providerRetryAfterMs: -1 };
  expect(v.parse(Failure, odd)).toEqual({ code: 'SERVER' });
});

test('the text of an authentication failure, or of one with no code, is dropped', () => {
  for (const failure of [{ code: 'AUTH' }, { code: 'QUOTA', status: 403 }, { status: 500 }]) {
    expect(safeFailure({ ...failure, message: 'hunter2' }).message).toBeUndefined();
  }
});

test('the wait doubles, and is never shorter than Retry-After', () => {
  expect([1, 2, 3, 9].map((attempt) => backoffMs(attempt, {}, 0))).toEqual([10_000, 20_000, 40_000, 300_000]);
  return fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 5000 }),
      fc.nat(),
      fc.double({ min: 0, max: 1, noNaN: true }),
      (attempt, providerRetryAfterMs, random) => {
        const wait = backoffMs(attempt, { providerRetryAfterMs }, random);
        return wait >= providerRetryAfterMs && wait <= Math.max(300_000, providerRetryAfterMs) + 60_000;
      },
    ),
    { seed: 1 },
  );
});
