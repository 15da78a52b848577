import { getEventListeners } from 'node:events';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { fillSmallGaps } from '../../lib/engine/small-fills.ts';

const nativeAny = AbortSignal.any;
const getRandomValues = vi.fn(crypto.getRandomValues.bind(crypto));

beforeAll(() => {
  vi.stubGlobal('crypto', { getRandomValues });
  delete AbortSignal.any;
  fillSmallGaps();
});
afterAll(() => {
  vi.unstubAllGlobals();
  AbortSignal.any = nativeAny;
});

test('ids are version 4 UUIDs from the cryptographic source', () => {
  const ids = new Set(Array.from({ length: 500 }, () => crypto.randomUUID()));
  expect(ids.size).toBe(500);
  for (const id of ids)
    expect(id).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  getRandomValues.mockImplementationOnce((bytes) => bytes.fill(0xff));
  expect(crypto.randomUUID()).toBe('ffffffff-ffff-4fff-bfff-ffffffffffff');
});

test('a combined signal follows the first to abort, with its reason, and releases its listeners', () => {
  const inputs = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any(new Set(inputs.map((input) => input.signal)));
  expect(signal.aborted).toBe(false);
  inputs[1].abort('second');
  expect(getEventListeners(inputs[0].signal, 'abort')).toEqual([]);
  inputs[0].abort('first');
  expect(signal.reason).toBe('second');
});

test('of inputs that are aborted already, the first gives the reason, as natively', () => {
  const inputs = [new AbortController().signal, AbortSignal.abort('a'), AbortSignal.abort('b')];
  expect(AbortSignal.any(inputs).reason).toBe(nativeAny.call(AbortSignal, inputs).reason);
  expect(AbortSignal.any).not.toBe(nativeAny);
});
