import { expect, test } from 'vitest';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { readSeq } from '../../lib/dsh/current/frames.ts';
import { peekLastOutput } from '../../lib/dsh/requests/follow.ts';
import { failedTurnOf } from '../../lib/dsh/requests/report.ts';
import { describePolicy, editedPolicy } from '../../lib/dsh/requests/retry-policy.ts';
import { foldEvent, NO_TURN } from '../../lib/dsh/requests/turn.ts';

const fold = (...events) =>
  events.map(([type, data], seq) => ({ type, data, seq, time: seq })).reduce(foldEvent, NO_TURN);
const start = ['turn/start', { turn: 1 }];
const end = (reason) => ['turn/end', { turn: 1, reason }];
const queued = ['agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [{}] }];

test.each([
  [{ kind: 'interrupted' }, 'failed'],
  [{ kind: 'error', error: 'odd' }, 'failed'],
  [{ kind: 'error', error: { code: 'ABORTED' } }, 'stopped'],
  [{ kind: 'aborted' }, 'stopped'],
  [{ kind: 'max-tokens' }, 'completed'],
])('a turn that ends with %j has %s', (reason, outcome) => {
  expect(fold(start, end(reason)).outcome).toBe(outcome);
});

test('a prompt queued after a failure is about to run, and one queued before it is stranded', () => {
  const failed = end({ kind: 'error', error: { code: 'SERVER' } });
  expect(fold(start, failed, queued).isWaking).toBe(true);
  expect(fold(start, queued, failed)).toMatchObject({ isWaking: false, queue: [{}] });
});

test('a running tool is no silence of the model', () => {
  const step = ['step/start', { turn: 1, step: 1 }];
  expect(fold(start, step).request.quietSince).toBe(1);
  expect(
    fold(start, step, ['assistant/message', { turn: 1 }], ['tool/call', { turn: 1 }]).request.quietSince,
  ).toBeUndefined();
});

test('the last output of a reply that is not logged yet is read from its stream', async () => {
  const stream = [{ time: 100 }, { type: 'text-chunks', time0: 200, dt: [5, 7] }];
  const host = {
    capabilities: new Capabilities('current'),
    stream: async (_endpoint, _args, onItem) => onItem({ assistantStream: { activeAttempt: { stream } } }),
  };
  expect(await peekLastOutput(host, { sessionId: 'a' })).toBe(212);
});

test('an edit changes its own field only, and the last one undone leaves nothing behind', () => {
  const user = { mode: 'normal', retryableCodes: ['SERVER'], backoff: { jitterRatio: 0 } };
  expect(editedPolicy({ base: {}, user }, { field: 'maxRetries', value: 0 })).toEqual({
    ...user,
    maxRetries: 0,
  });
  const only = { base: {}, user: { mode: 'normal', maxRetries: 2 } };
  expect(editedPolicy(only, { field: 'maxRetries', value: null })).toBeUndefined();
});

test.each([
  { retryableCodes: [] },
  { retryableCodes: ['SERVER', 'SERVER'] },
  { backoff: { initialDelayMs: 0 } },
  { backoff: { initialDelayMs: 20_000 } },
  { retries: 3 },
])('a policy with %j, which dsh would save and ignore, is named and not written to', (user) => {
  expect(describePolicy({ base: {}, user }).fault).toBeTypeOf('string');
  expect(() => editedPolicy({ base: {}, user }, { field: 'maxRetries', value: 1 })).toThrow('would ignore');
});

test("a subagent's card does not promise a Continue that adds nothing, as it is sent a message", () => {
  const turn = { end: { seq: 9, failure: {} }, queue: [], request: {} };
  const row = { projections: { values: { conversationContinuation: 9 } } };
  const rows = [row, ...['side', 'rewind', 'subagent'].map((origin) => ({ ...row, origin }))];
  expect(rows.map((session) => failedTurnOf(turn, session).seamless)).toEqual([true, true, true, false]);
});

test('retrying cut streams keeps each of dsh’s default codes', () => {
  const { turnOn } = describePolicy({ base: {}, user: {} }).cutStreams;
  expect(turnOn.value).toEqual(expect.arrayContaining(['INVALID_TOOL_ARGUMENTS', 'SERVER', 'STREAM_CLOSED']));
});

test('a snapshot’s cursor is found after projections of any length', () => {
  const projections = { outline: `"cursor":1,"records":${'x'.repeat(5000)}`, other: { cursor: 2 } };
  const value = { type: 'snapshot', projections, cursor: 77, records: [] };
  expect(readSeq(JSON.stringify({ type: 'item', streamId: 's', value }))).toBe(77);
});
