import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { logReader } from '../../lib/tab/usage/log-reader.ts';
import { Log } from './log.ts';

const workers = vi.hoisted(() => ({ started: [], isBarred: false }));

/** The worker's own script, in this thread. The browser suite runs it in a real one. */
vi.mock('../../lib/tab/usage/in-worker.ts?worker&inline', () => ({
  default: class extends EventTarget {
    inside = new EventTarget();
    loaded = this.load();
    terminate = vi.fn();

    async load() {
      workers.started.push(this);
      if (workers.isBarred) return setTimeout(() => this.dispatchEvent(new Event('error')));
      vi.stubGlobal('addEventListener', this.inside.addEventListener.bind(this.inside));
      vi.stubGlobal('postMessage', (data) => this.dispatchEvent(new MessageEvent('message', { data })));
      vi.resetModules();
      await import('../../lib/tab/usage/in-worker.ts');
    }

    postMessage(data) {
      this.loaded.then(() => this.inside.dispatchEvent(new MessageEvent('message', { data })));
    }
  },
}));

afterEach(() => {
  vi.unstubAllGlobals();
  Object.assign(workers, { started: [], isBarred: false });
});

/** Only the worker uses `fetch`. The page has a host of its own. */
function readerOf(log) {
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const value = { records: log.events.map((event) => ({ event })), hasMore: false };
  const byWorker = vi.fn(async () => Response.json({ result: { ok: true, value } }));
  const byPage = vi.fn(async () => ({ events: log.events, hasMore: false }));
  vi.stubGlobal('fetch', byWorker);
  const host = { wire: 'current', capabilities: new Capabilities('current'), readPage: byPage };
  const reader = logReader({ host, baseUrl: 'http://127.0.0.1/', signal: life.signal });
  const countRows = async () => (await reader.read({ sessionId: 's' })).map(({ rows }) => rows.length);
  return { reader, countRows, byWorker, byPage, life };
}

test('the worker reads a log of many stretches, and passes on a refusal', async () => {
  const log = new Log(true);
  for (let turn = 0; turn < 1001; turn++) log.spend(1);
  const { countRows, byWorker, byPage } = readerOf(log);
  expect(await Promise.all([countRows(), countRows()])).toEqual([
    [1000, 1],
    [1000, 1],
  ]);
  const error = { code: 'session/corrupt', message: 'Damaged.' };
  byWorker.mockResolvedValue(Response.json({ result: { ok: false, error } }));
  await expect(countRows()).rejects.toMatchObject(error);
  expect([workers.started.length, byPage.mock.calls.length]).toEqual([1, 0]);
});

test.each([
  ['the worker', () => Object.assign(workers, { isBarred: true })],
  ['its requests', (byWorker) => byWorker.mockRejectedValue(new TypeError('Failed to fetch'))],
])('where a policy bars %s, the page reads', async (_what, bar) => {
  const { countRows, byWorker } = readerOf(new Log().spend(1));
  bar(byWorker);
  expect([await countRows(), await countRows(), workers.started.length]).toEqual([[1], [1], 1]);
});

test('the end of the connection ends the worker and its read', async () => {
  const { countRows, byWorker, byPage, life } = readerOf(new Log());
  byWorker.mockImplementation(() => new Promise(() => life.abort()));
  await expect(countRows()).rejects.toThrow();
  expect([workers.started[0].terminate.mock.calls.length, byPage.mock.calls.length]).toEqual([1, 0]);
});

test('a worker that was started ahead does the first read', async () => {
  const { reader, countRows } = readerOf(new Log().spend(1));
  reader.prepare();
  expect([workers.started.length, await countRows(), workers.started.length]).toEqual([1, [1], 1]);
});
