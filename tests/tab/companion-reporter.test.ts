import { signal } from '@preact/signals';
import { expect, onTestFinished, test, vi } from 'vitest';
import { companionOf } from '../../lib/tab/companion/index.ts';
import { reportCompanion } from '../../lib/tab/companion/reporter.ts';
import { Emitter } from '../../lib/util/emitter.ts';

vi.mock('../../lib/tab/companion/index.ts');

function start() {
  const status = signal();
  companionOf.mockReturnValue({ status });
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const told = [];
  const hub = { call: async (_name, { version }) => told.push(version) };
  const caughtUp = new Emitter();
  reportCompanion(
    { hub, caughtUp, signal: life.signal, sessions: { changed: new Emitter() } },
    { changed: new Emitter() },
  );
  return { told, caughtUp, push: (version) => (status.value = { kind: 'other-version', version }) };
}

test('a burst of snapshots reaches the hub as its newest', async () => {
  const { told, push } = start();
  for (let version = 1; version <= 20; version++) push(version);
  await expect.poll(() => told).toEqual([20]);
});

test('an unchanged snapshot is told again on a new connection, since the hub may have dropped it', async () => {
  const { told, caughtUp, push } = start();
  push(1);
  await expect.poll(() => told).toEqual([1]);
  caughtUp.emit();
  push(1);
  await expect.poll(() => told).toEqual([1, 1]);
});
