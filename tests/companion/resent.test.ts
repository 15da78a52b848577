import { expect, onTestFinished, test, vi } from 'vitest';
import { LEGACY_EVENT, PACKAGE_NAME, PROTOCOL } from '../../lib/companion/names.ts';
import { DEFAULT_SETTINGS } from '../../lib/companion/settings.ts';
import { legacyHost } from '../../lib/dsh/legacy/host.ts';
import { SILENCE_MS } from '../../lib/requests/turn.ts';
import { reportCompanion } from '../../lib/tab/companion/reporter.ts';
import { watchSilence } from '../../lib/tab/requests/silence.ts';
import { Turns } from '../../lib/tab/requests/turns.ts';
import { Emitter } from '../../lib/util/emitter.ts';

const failure = { code: 'QUOTA' };
const route = { provider: 'p', model: 'm' };
const HOLD = { id: 'h', sessionId: 'a', ancestors: [], turn: 1, seq: 2, time: 1, route, failure };

/** A tab that has heard a request fail and be held. */
function holdRequest() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const row = { sessionId: 'a', running: true };
  const connection = {
    host: legacyHost(() => {}),
    baseUrl: 'http://127.0.0.1:3080/',
    sessions: { get: () => row, find: async () => row, changed: new Emitter() },
    hub: { call: async () => {} },
    caughtUp: new Emitter(),
    signal: new AbortController().signal,
  };
  const turns = new Turns(connection);
  reportCompanion(connection, turns);
  const silentSince = watchSilence(connection, turns, () => {});
  let count = 0;
  const log = (type, data = {}) =>
    turns.accept('a', { type, seq: ++count, time: Date.now(), data: { turn: 1, ...data } });
  const push = (holds) => {
    const hello = { protocol: PROTOCOL, version: '1', hooks: [] };
    const rest = { waits: [], fallbacks: [], ended: [], settings: DEFAULT_SETTINGS, journalEnd: 'start' };
    const snapshot = { boot: 'boot', revision: ++count, hello, state: { now: Date.now(), holds, ...rest } };
    const args = [{ requestId: PACKAGE_NAME, snapshot }];
    connection.host.notices.emit({ kind: 'signal', name: LEGACY_EVENT, args });
  };
  log('step/start');
  log('assistant/chunk', { chunk: { type: 'finish', reason: { kind: 'error', failure } } });
  push([{ ...HOLD, attempts: [], automatic: { used: 0, cap: 1 }, isQueued: false }]);
  return { log, release: () => push([]), silentSince: () => silentSince('a') };
}

test('a held request that is retried and gets no answer counts as silent from the retry', async () => {
  const { release, silentSince } = holdRequest();
  await vi.advanceTimersByTimeAsync(2 * SILENCE_MS);
  const retriedAt = Date.now();
  release();
  await vi.advanceTimersByTimeAsync(SILENCE_MS);
  expect(silentSince()).toBe(retriedAt);
});

test('an answer that overtakes word of the retry leaves no silence', async () => {
  const { log, release, silentSince } = holdRequest();
  log('assistant/message');
  release();
  await vi.advanceTimersByTimeAsync(SILENCE_MS);
  expect(silentSince()).toBeUndefined();
});
