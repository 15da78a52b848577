import 'fake-indexeddb/auto';
import { forceCloseDatabase, IDBFactory } from 'fake-indexeddb';
import { expect, test, vi } from 'vitest';
import { createStore } from '../../lib/hub/inbox/store.ts';
import { fakePlatform } from '../support/platform.ts';

const HOST = { origin: 'http://127.0.0.1:3080', firstSeenAt: 1, seenAt: 1, tabIds: [] };

function setUp() {
  globalThis.indexedDB = new IDBFactory();
  const open = vi.spyOn(indexedDB, 'open');
  const store = createStore({ platform: fakePlatform(), tabs: {} });
  return { store, open, hosts: () => store.write((tx) => tx.objectStore('hosts').getAll()) };
}

test('a change that throws stores nothing', async () => {
  const { store, hosts } = setUp();
  const halfDone = store.write(async (tx) => {
    await tx.objectStore('hosts').put(HOST);
    throw new Error('Half way');
  });
  await expect(halfDone).rejects.toThrow('Half way');
  expect(await hosts()).toEqual([]);
});

test('databases that the browser has closed are opened again', async () => {
  const { store, open, hosts } = setUp();
  await store.write((tx) => tx.objectStore('hosts').put(HOST));
  await store.companions.put(HOST.origin, { kind: 'absent' });
  for (const { value: request } of [...open.mock.results]) {
    const closed = new Promise((resolve) => request.result.addEventListener('close', resolve));
    forceCloseDatabase(request.result);
    await closed;
  }
  expect([await hosts(), await store.companions.read()]).toMatchObject([[HOST], [{ kind: 'absent' }]]);
});

test('a database that failed to open is tried again', async () => {
  const { open, hosts } = setUp();
  open.mockImplementationOnce(() => {
    throw new Error('Backing store');
  });
  await expect(hosts()).rejects.toThrow('Backing store');
  expect(await hosts()).toEqual([]);
});
