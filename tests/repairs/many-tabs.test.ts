import { expect, onTestFinished, test, vi } from 'vitest';
import { manyTabs } from '../../lib/repairs/many-tabs.ts';
import { RepairSlot } from '../../lib/repairs/runner.ts';

function openTab() {
  const window = new EventTarget();
  vi.stubGlobal('window', window);
  vi.stubGlobal('document', new EventTarget());
  const pluginFeed = {
    heard: [],
    connected: true,
    deliver: (data) => pluginFeed.heard.push(data),
    connect: (relay) => Object.assign(pluginFeed, { connected: true, relay }),
    disconnect: () => Object.assign(pluginFeed, { connected: false }),
  };
  const slot = new RepairSlot(manyTabs, () => {});
  slot.update({ pluginFeed }, true);
  const switchOff = () => slot.update({ pluginFeed }, false);
  onTestFinished(switchOff);
  return { feed: pluginFeed, switchOff, fire: (type) => window.dispatchEvent(new Event(type)) };
}

const holders = (tabs) => tabs.filter(({ feed }) => feed.connected);

test('of twelve tabs that start at once one keeps the feed, tells the rest, and has an heir', async () => {
  const tabs = Array.from({ length: 12 }, openTab);
  await expect.poll(() => holders(tabs).length).toBe(1);
  const [holder] = holders(tabs);
  holder.feed.relay('rebuilt');
  const others = tabs.filter((tab) => tab !== holder);
  await expect.poll(() => others.map(({ feed }) => feed.heard)).toEqual(others.map(() => ['rebuilt']));

  holder.fire('pagehide');
  await expect.poll(() => holders(others).length, { timeout: 5000 }).toBe(1);
});

test('switched off, a tab has a feed of its own again', async () => {
  const tabs = [openTab(), openTab()];
  await expect.poll(() => holders(tabs).length).toBe(1);
  for (const tab of tabs) tab.switchOff();
  expect(holders(tabs)).toHaveLength(2);
});
