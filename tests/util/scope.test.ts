import { expect, test, vi } from 'vitest';
import { Emitter } from '../../lib/util/emitter.ts';
import { Scope } from '../../lib/util/scope.ts';

function wrapped(original, hook) {
  const onError = vi.fn();
  const scope = new Scope(onError);
  const owner = { method: original };
  scope.wrap(owner, 'method', hook);
  return { scope, owner, onError };
}

const fault = new Error('the hook');
const throwing = () => {
  throw fault;
};

test.each([
  ['before it calls the original', throwing],
  ['after it has called the original', (proceed) => throwing(proceed())],
])('when a hook throws %s, the caller gets the original’s result, from one call', (_when, hook) => {
  const original = vi.fn((value) => value + 1);
  const { owner, onError } = wrapped(original, hook);
  expect(owner.method(1)).toBe(2);
  expect(original).toHaveBeenCalledOnce();
  expect(onError).toHaveBeenCalledExactlyOnceWith(fault);
});

test('the original’s own throw reaches the caller, and is not held against the hook', () => {
  const { owner, onError } = wrapped(throwing, (proceed) => proceed());
  expect(owner.method).toThrow(fault);
  expect(onError).not.toHaveBeenCalled();
});

test('the end of a scope puts the original back, or passes through under a later wrapper', () => {
  const original = () => 'stock';
  const alone = wrapped(original, () => 'hooked');
  alone.scope.end();
  expect(alone.owner.method).toBe(original);

  const { scope, owner } = wrapped(original, () => 'hooked');
  const ours = owner.method;
  owner.method = () => `their ${ours()}`;
  scope.end();
  expect(owner.method()).toBe('their stock');
});

test('a method that cannot be replaced is an error, not a silent miss', () => {
  expect(() => new Scope(() => {}).wrap(Object.freeze({ method() {} }), 'method', () => {})).toThrow(
    'read-only',
  );
});

test('a listener’s throw or rejection goes to the scope, and nothing runs after its end', async () => {
  const onError = vi.fn();
  const scope = new Scope(onError);
  const source = new Emitter();
  scope.on(source, throwing);
  scope.on(source, async () => throwing());
  source.emit();
  await Promise.resolve();
  scope.end();
  source.emit();
  expect(onError.mock.calls).toEqual([[fault], [fault]]);
});

test('two wrappers leave nothing behind, in whichever order they end', () => {
  const original = () => {};
  const { scope: inner, owner } = wrapped(original, (proceed) => proceed());
  const outer = new Scope(() => {});
  outer.wrap(owner, 'method', (proceed) => proceed());
  inner.end();
  outer.end();
  expect(owner.method).toBe(original);
});
