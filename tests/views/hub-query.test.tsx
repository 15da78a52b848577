// @vitest-environment happy-dom
import { act, cleanup } from '@testing-library/preact';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { useHubQuery } from '../../components/app.ts';
import { Inbox } from '../../components/inbox/Inbox.tsx';
import { show, waitingHub } from './support.tsx';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

const pass = (ms = 0) => act(() => vi.advanceTimersByTimeAsync(ms));

function Answer({ search = '' }) {
  const { data, error } = useHubQuery('inbox.history', { search }, 'inbox');
  return <p>{error ?? data}</p>;
}

test('views share one call, and a burst of changes costs one more', async () => {
  const hub = waitingHub();
  const { container } = show([<Answer key="a" />, <Answer key="b" />], hub);
  for (const topic of ['inbox', 'usage', 'inbox']) hub.changed.emit(topic);
  expect(hub.calls).toHaveLength(1);
  hub.calls[0].resolve('old');
  await pass();
  hub.calls[1].resolve('new');
  await pass(60_000);
  expect([container.textContent, hub.calls.length]).toEqual(['newnew', 2]);
});

test('a new input keeps the old answer until it has its own, and a late one cannot overtake it', async () => {
  const hub = waitingHub();
  const { container, rerender } = show(<Answer />, hub);
  hub.calls[0].resolve('all');
  await pass();
  rerender(<Answer search="a" />);
  rerender(<Answer search="ab" />);
  expect(container.textContent).toBe('all');
  hub.calls[2].resolve('ab');
  hub.calls[1].resolve('a');
  await pass();
  expect(container.textContent).toBe('ab');
});

test('a view that comes back under a new key asks afresh', async () => {
  const hub = waitingHub();
  const { container, rerender } = show(<Answer key="1" />, hub);
  hub.calls[0].resolve('old');
  await pass();
  rerender(<Answer key="2" />);
  expect([container.textContent, hub.calls.length]).toEqual(['', 2]);
});

test('a failing query is tried ever more slowly, and no more once its view is gone', async () => {
  const hub = { ...waitingHub(), call: vi.fn(() => Promise.reject(new Error('Asleep'))) };
  const { unmount } = show(<Answer />, hub);
  await pass(60_000);
  expect(hub.call).toHaveBeenCalledTimes(8);
  unmount();
  hub.changed.emit('inbox');
  await pass(60_000);
  expect(hub.call).toHaveBeenCalledTimes(8);
});

test.each(['inbox.list', 'inbox.hosts'])(
  'the inbox says that %s failed, and recovers unprompted',
  async (failing) => {
    const hub = waitingHub();
    const answers = { 'inbox.list': { cards: [], delays: [], waits: [], fallbacks: [] }, 'inbox.hosts': [] };
    const { container } = show(<Inbox />, hub);
    expect(container.textContent).toContain('Loading…');
    for (const { name, resolve, reject } of hub.calls) {
      if (name === failing) reject(new Error('The hub was restarting.'));
      else resolve(answers[name]);
    }
    await pass();
    expect(container.querySelector('[data-pending=failed]').textContent).toContain('The hub was restarting.');
    await pass(500);
    hub.calls.at(-1).resolve(answers[failing]);
    await pass();
    expect(container.textContent).toContain('Not watching any host yet');
  },
);
