import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { expect, test } from 'vitest';
import { createHubClient } from '../../lib/hub/client.ts';
import { createHub } from '../../lib/hub/index.ts';
import { LIVE } from '../support/page-port.ts';
import { fakePlatform } from '../support/platform.ts';

const [HERE, THERE] = ['http://127.0.0.1:3080', 'http://127.0.0.1:3081'];

function failure(session, secondsAgo) {
  const at = { seq: 9, time: Date.now() - 1000 * secondsAgo };
  const counts = { attempts: [], retries: 0, compactions: 0, stranded: 0, seamless: false };
  const failed = { ...at, ...counts, failure: { code: 'SERVER' } };
  return {
    ...at,
    session,
    turn: 1,
    outcome: 'failed',
    answered: false,
    byUser: true,
    witnessed: true,
    failed,
  };
}

/** The hub with a tab on each of two hosts. A click reaches a hub that has just been started, as it mostly does. */
async function setUp() {
  globalThis.indexedDB = new IDBFactory();
  const platform = fakePlatform();
  const hub = createHub(platform);
  const shown = [];
  platform.sendToTab.mockImplementation(async (tabId, { call, input }) => {
    if (call === 'requests.open') shown.push({ tabId, ...input });
    return { value: true };
  });
  async function attach(tabId, origin) {
    const tab = createHubClient((request) => hub.answer(request, { tabId, origin }));
    await tab.call('tabs.report', LIVE);
    return tab;
  }
  const [here, there] = [await attach(1, HERE), await attach(2, THERE)];
  return { platform, shown, attach, here, there, click: () => createHub(platform).inbox.openNewest() };
}

test("a click brings the tab of the newest failure's host to the front, and shows its session", async () => {
  const { platform, shown, here, there, click } = await setUp();
  await there.call('inbox.report', [failure({ sessionId: 'newest' }, 1)]);
  await here.call('inbox.report', [failure({ sessionId: 'older' }, 5)]);
  await click();
  expect(shown).toEqual([{ tabId: 2, sessionId: 'newest' }]);
  expect([platform.focusTab.mock.calls, platform.openTab.mock.calls]).toEqual([[[2]], []]);
});

test('for a subagent it shows the parent, in a new tab if the host has none', async () => {
  const { platform, shown, attach, here, click } = await setUp();
  const subagent = { parentId: 'parent', continuable: false };
  await here.call('inbox.report', [failure({ sessionId: 'child', subagent }, 1)]);
  await here.call('tabs.leave', {});
  platform.openTab.mockImplementation(() => attach(3, HERE));
  await click();
  expect(platform.openTab.mock.calls).toEqual([[`${HERE}/`, { active: true }]]);
  expect(shown).toEqual([{ tabId: 3, sessionId: 'parent' }]);
});

test('it does nothing once the failure has been dealt with', async () => {
  const { platform, shown, here, click } = await setUp();
  await here.call('inbox.report', [failure({ sessionId: 'a' }, 1)]);
  await here.call('inbox.sessionGone', { sessionId: 'a' });
  await click();
  expect([shown, platform.focusTab.mock.calls, platform.openTab.mock.calls]).toEqual([[], [], []]);
});
