import { signal } from '@preact/signals';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { readFacts } from '../../lib/dsh/usage-log.ts';
import { SessionDirectory } from '../../lib/tab/sessions.ts';
import { startUsage } from '../../lib/tab/usage/index.ts';
import { journalReader } from '../../lib/tab/usage/journal.ts';
import { atPace } from '../../lib/tab/usage/pace.ts';
import { createRecorder } from '../../lib/tab/usage/recorder.ts';
import { sleep } from '../../lib/util/async.ts';
import { chore } from '../../lib/util/chore.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import { FLASH, MONDAY_PEAK, startHub } from './support.ts';

const HOUR = 3600_000;

test('work that failed at many notices is still tried again after the last, and not for ever', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const run = vi.fn(async () => false);
  const { request } = chore(run, 100, new AbortController().signal);
  for (let notice = 0; notice < 20; notice++) {
    request();
    await vi.advanceTimersByTimeAsync(200);
  }
  expect(run).toHaveBeenCalledTimes(20);
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(run).toHaveBeenCalledTimes(27);
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  [0, 0],
  [3, 1],
])('a title with %i reasoning tokens in the journal makes %i known figures', async (reasoning, known) => {
  const hub = startHub();
  const tokens = { input: 9, cacheRead: 0, cacheWrite: 0, output: 4, reasoning };
  const call = {
    id: 'a',
    purpose: 'title',
    route: FLASH,
    time: MONDAY_PEAK,
    durationMs: 1,
    ok: true,
    tokens,
  };
  const companion = {
    status: signal({ kind: 'ready', state: { journalEnd: 'end' } }),
    call: async () => ({ calls: [call], cursor: 'end', hasMore: false }),
  };
  const recorder = createRecorder(
    hub.tab(),
    () => true,
    async () => [],
  );
  await journalReader({}, companion, recorder)();
  expect((await hub.report()).totals).toMatchObject({ input: 9, reasoning, reasoningCount: known });
});

test.each([
  { isBusy: false, readMs: 50, atOnce: 4, freeShare: 1 / 3 },
  { isBusy: false, readMs: 9000, atOnce: 4, freeShare: 1 / 3 },
  { isBusy: true, readMs: 50, atOnce: 1, freeShare: 1 / 2 },
])('past sessions are read at the stated pace: %j', async ({ isBusy, readMs, atOnce, freeShare }) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const jobs = [...Array(2000).keys()];
  const begun = [];
  const load = { now: 0, most: 0, since: 0, ms: 0 };
  const read = async (job) => {
    begun.push(job);
    if (load.now++ === 0) load.since = performance.now();
    load.most = Math.max(load.most, load.now);
    await sleep(readMs);
    if (--load.now === 0) load.ms += performance.now() - load.since;
  };
  const start = performance.now();
  await Promise.all([atPace([...jobs], read, () => isBusy), vi.runAllTimersAsync()]);
  expect([begun, load.most]).toEqual([jobs, atOnce]);
  expect(1 - load.ms / (performance.now() - start)).toBeCloseTo(freeShare, 1);
});

test('a cursor just before the newest page costs one more message, not the whole log', async () => {
  const events = Array.from({ length: 100 }, (_, seq) => ({ type: 'step/end', seq, time: seq }));
  const asked = [];
  const host = {
    async readPage(_session, { beforeSeq = 100, maxMessages }) {
      asked.push(maxMessages);
      return { events: events.slice(Math.max(0, beforeSeq - 5 * maxMessages), beforeSeq), hasMore: true };
    },
  };
  const { facts } = await readFacts(host, {}, { seq: 87, time: 87 });
  expect([asked, facts.length]).toEqual([[2, 1], 12]);
});

test('no sweep runs before the host has listed its sessions', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const hub = {
    changed: new Emitter(),
    call: vi.fn(async (name) => (name === 'settings.get' ? { off: [] } : [])),
  };
  const host = { wire: 'current', notices: new Emitter() };
  const [page, caughtUp] = [{ status: signal(), isLive: signal(false) }, new Emitter()];
  const sessions = new SessionDirectory(host, life.signal);
  startUsage({ host, baseUrl: 'http://127.0.0.1/', sessions, page, hub, caughtUp, signal: life.signal });
  hub.changed.emit('settings');
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(hub.call).not.toHaveBeenCalledWith('usage.claim', {});
  caughtUp.emit();
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(hub.call).toHaveBeenCalledWith('usage.claim', {});
});

test('the quota is not asked for before the link is up, and a reading is kept', async () => {
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const capabilities = new Capabilities('current', async () => 'gateway/invocation-unavailable');
  const host = { wire: 'current', notices: new Emitter(), capabilities };
  const page = { status: signal(), isLive: signal(false) };
  const sessions = new SessionDirectory(host, life.signal);
  const connection = { host, sessions, page, hub: startHub().tab(), caughtUp: new Emitter() };
  const usage = startUsage({ ...connection, baseUrl: 'http://127.0.0.1/', signal: life.signal });
  expect(await usage.quota()).toBeUndefined();
  page.isLive.value = true;
  const reading = usage.quota();
  expect(await reading).toEqual({ accounts: [] });
  expect(usage.quota()).toBe(reading);
});
