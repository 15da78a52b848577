import 'fake-indexeddb/auto';
import { expect, test } from 'vitest';
import { createHub } from '../../lib/hub/index.ts';
import { fakePlatform } from '../support/platform.ts';

const TAB = { origin: 'http://127.0.0.1:3080', tabId: 1 };
const OTHER = { origin: 'http://127.0.0.1:9999', tabId: 2 };
const STATUS = { link: 'live', late: false, repairs: [], notices: [] };

function start() {
  const platform = fakePlatform();
  const hub = createHub(platform);
  return { platform, ask: (caller, call, input = {}) => hub.answer({ call, input }, caller) };
}

test('a tab cannot change a setting', async () => {
  const { ask } = start();
  expect(await ask(TAB, 'settings.switch', { name: 'master', on: false })).toEqual({
    error: expect.stringContaining('extension page'),
  });
  expect((await ask(TAB, 'settings.get')).value.off).toEqual([]);
});

test('switches flipped at the same moment all hold, also for the next load', async () => {
  const { ask, platform } = start();
  await Promise.all(['a', 'b', 'c'].map((name) => ask('extension', 'settings.switch', { name, on: false })));
  expect((await ask(TAB, 'settings.get')).value.off).toEqual(['a', 'b', 'c']);
  expect(platform.holdSwitchesOff).toHaveBeenLastCalledWith(['a', 'b', 'c']);
});

test('a tab is filed under the origin that the browser names, and sees no other', async () => {
  const { ask } = start();
  await ask(TAB, 'tabs.report', STATUS);
  await ask(OTHER, 'tabs.report', { ...STATUS, ...TAB });
  const origins = async (caller) => (await ask(caller, 'tabs.list')).value.map(({ origin }) => origin);
  expect(await origins(OTHER)).toEqual([OTHER.origin]);
  expect(await origins('extension')).toEqual([TAB.origin, OTHER.origin]);
});

test.each(['constructor', '__proto__', 'no.such'])('the call "%s" is refused', async (call) => {
  expect(await start().ask(TAB, call)).toEqual({ error: `Unknown call: ${call}` });
});

test('a tab that no longer answers is forgotten', async () => {
  const { ask, platform } = start();
  await ask(TAB, 'tabs.report', STATUS);
  platform.sendToTab.mockRejectedValue(new Error('Receiving end does not exist.'));
  await expect
    .poll(async () => {
      await ask('extension', 'settings.switch', { name: 'a', on: true });
      return (await ask('extension', 'tabs.list')).value;
    })
    .toEqual([]);
});
