import * as fc from 'fast-check';
import * as v from 'valibot';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { post } from '../../lib/messages/page-channel.ts';
import { PageStatus } from '../../lib/messages/page-status.ts';
import { PAGE_LIMITS, PagePort } from '../../lib/tab/page-port.ts';
import { fuzz, mutated } from '../support/fuzz.ts';

const STATUS = {
  wire: 'legacy',
  link: 'live',
  late: false,
  openSessionId: 's',
  repairs: [{ id: 'dead-link', state: 'failed', reason: 'why', count: 1 }],
  notices: [
    { repair: 'stuck-history', kind: 'history-failed', code: 'internal', message: 'why', canRetry: true },
  ],
};

function listen() {
  vi.stubGlobal('window', new EventTarget());
  vi.useFakeTimers({ now: 0 });
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const port = new PagePort(lifetime.signal);
  const seen = { frames: 0, overflows: 0 };
  port.frames.on(() => seen.frames++);
  port.overflowed.on(() => seen.overflows++);
  return { port, seen };
}
afterEach(() => vi.useRealTimers());

test('whatever a page posts, the tab holds a valid status', async () => {
  const { port } = listen();
  post('status', JSON.stringify(STATUS));
  await fuzz(
    fc.property(mutated([STATUS]), (text) => {
      vi.advanceTimersByTime(1);
      post('status', text);
      expect(v.is(PageStatus, port.status.value)).toBe(true);
    }),
  );
});

test('a message past the size limit, or a flood, is dropped unread', () => {
  const { seen } = listen();
  post('frame', JSON.stringify('x'.repeat(PAGE_LIMITS.frameLength)));
  expect(seen).toEqual({ frames: 0, overflows: 1 });
  for (let sent = 0; sent < 3 * PAGE_LIMITS.messagesPerSecond; sent++) post('frame', '{}');
  expect(seen.frames).toBe(PAGE_LIMITS.messagesPerSecond - 1);
  vi.advanceTimersByTime(1000);
  post('frame', '{}');
  expect(seen.frames).toBe(PAGE_LIMITS.messagesPerSecond);
});

test('a key in a notice is masked before anything else sees it', () => {
  const { port } = listen();
  const notices = [{ ...STATUS.notices[0], message: 'refused sk-0123456789abcdef' }];
  post('status', JSON.stringify({ ...STATUS, notices }));
  expect(port.status.value.notices[0].message).toMatch(/^refused (?!.*0123)/);
});
