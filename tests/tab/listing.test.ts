// @vitest-environment happy-dom
import 'fake-indexeddb/auto';
import { expect, onTestFinished, test } from 'vitest';
import { createHubClient } from '../../lib/hub/client.ts';
import { createHub } from '../../lib/hub/index.ts';
import { post } from '../../lib/messages/page-channel.ts';
import { startTab } from '../../lib/tab/tab.ts';
import { sleep } from '../../lib/util/async.ts';
import { fakePlatform } from '../support/platform.ts';

const STATUS = { link: 'connecting', late: false, repairs: [], notices: [] };

function start({ failures = 0 } = {}) {
  const hub = createHub(fakePlatform());
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const reportedLinks = [];
  const client = createHubClient(async (request) => {
    if (request.call === 'tabs.report') reportedLinks.push(request.input.link);
    return failures-- > 0 ? undefined : hub.answer(request, { origin: location.origin, tabId: 1 });
  });
  const tab = startTab(client, life.signal);
  const ask = async (call, input = {}) => (await hub.answer({ call, input }, 'extension')).value;
  return {
    reportedLinks,
    forget: () => hub.answer({ call: 'tabs.leave', input: {} }, { origin: location.origin, tabId: 1 }),
    off: () => tab.settings.value?.off,
    listed: async () => (await ask('tabs.list')).length,
    turnOff: (name) => ask('settings.switch', { name, on: false }),
  };
}

test('a tab learns what changed before the hub listed it, and while it was in the back-forward cache', async () => {
  const { off, listed, turnOff } = start();
  await expect.poll(off).toEqual([]);
  await turnOff('pill');
  post('status', JSON.stringify(STATUS));
  await expect.poll(off).toEqual(['pill']);

  dispatchEvent(new Event('pagehide'));
  await expect.poll(listed).toBe(0);
  await turnOff('auto-open');
  dispatchEvent(new Event('pageshow'));
  await expect.poll(off).toEqual(['pill', 'auto-open']);
});

test('a tab whose first calls get no answer makes them again', async () => {
  const { off, listed } = start({ failures: 2 });
  post('status', JSON.stringify(STATUS));
  await expect.poll(listed).toBe(1);
  await expect.poll(off).toEqual([]);
});

test('the hub hears of a change of the link, and not of a change of session', async () => {
  const { reportedLinks } = start();
  for (const change of [{}, { openSessionId: 'a' }, { openSessionId: 'b' }, { link: 'down' }]) {
    post('status', JSON.stringify({ ...STATUS, ...change }));
    // Reports that are closer together would go as one.
    await sleep(150);
  }
  await expect.poll(() => reportedLinks).toEqual(['connecting', 'down']);
});

test('a tab that the hub has forgotten is listed again when the user returns to it', async () => {
  const { listed, forget } = start();
  post('status', JSON.stringify(STATUS));
  await expect.poll(listed).toBe(1);
  await sleep(150);
  await forget();
  expect(await listed()).toBe(0);
  document.dispatchEvent(new Event('visibilitychange'));
  await expect.poll(listed).toBe(1);
});
