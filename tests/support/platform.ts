import { vi } from 'vitest';

const memoryStore = (values) => ({
  get: async (key) => values.get(key),
  set: async (key, value) => void values.set(key, value),
});

/** A hub's platform in memory. Whatever else the hub asks of it is recorded, and done at once. */
export function fakePlatform(stored = {}) {
  const given = {
    durable: memoryStore(new Map(Object.entries(stored))),
    transient: memoryStore(new Map()),
    grants: undefined,
  };
  return new Proxy(given, {
    get(target, name) {
      if (!(name in target)) target[name] = vi.fn(async () => {});
      return target[name];
    },
  });
}
