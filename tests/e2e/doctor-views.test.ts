import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loopback } from '../../testbed/net.ts';
import { enableSite, nginxServing, readDoctor, remote } from '../support/doctor.ts';
import { findWorker } from '../support/hub.ts';
import { inPanel, PILL, startHost, useEngine } from '../support/stage.ts';

const AXE = readFileSync('node_modules/axe-core/axe.min.js', 'utf8');
const POPUP = { width: 320, height: 600 };
const FIREFOX_SIDEBAR = { width: 240, height: 600 };

const stage = useEngine('chrome');

async function open(path) {
  const view = await stage.extensionPage(path);
  await view.page.setViewport(POPUP);
  return view;
}

async function faultsOf(view) {
  await view.page.evaluate(AXE);
  const faults = [];
  for (const value of ['light', 'dark']) {
    await view.page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    const { violations } = await view.evaluate(() => axe.run());
    faults.push(
      ...violations
        .filter(({ impact }) => ['serious', 'critical'].includes(impact))
        .map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    );
  }
  if (await view.evaluate(() => document.documentElement.scrollWidth > innerWidth)) faults.push('too wide');
  return faults;
}

test('the popup fits a browser’s popup with either fold open, and is accessible', async () => {
  const host = await startHost('current');
  await (await stage.newTab(loopback(host.port) + host.entryPath)).waitFor(PILL);
  const popup = await open(`popup.html?origin=${loopback(host.port)}`);
  await popup.waitFor('[data-link=live]');
  for (const fold of ['views', 'repairs']) {
    await popup.click(`[data-fold=${fold}] > summary`);
    expect(await popup.evaluate(() => document.body.offsetHeight)).toBeLessThanOrEqual(POPUP.height);
    expect(await faultsOf(popup)).toEqual([]);
  }
});

test('the popup names the shortcuts, and the panel’s opens it above dsh’s dialogs', async () => {
  const host = await startHost('current');
  const tab = await stage.newTab(loopback(host.port) + host.entryPath);
  await tab.waitFor(PILL);
  const popup = await open(`popup.html?origin=${loopback(host.port)}`);
  await popup.waitFor('[data-link=live]');
  const keys = await popup.evaluate(() =>
    [...document.querySelectorAll('[data-shortcut] kbd')].map((key) => key.textContent),
  );
  expect(keys).toEqual(['Alt+Shift+L', 'Alt+Shift+K']);

  await tab.page.bringToFront();
  await tab.evaluate(
    () =>
      (document.body.appendChild(document.createElement('div')).style =
        'position: fixed; inset: 0; z-index: 1100'),
  );
  // Keys sent by a driver go to the page and never reach the browser's own shortcuts.
  await (await findWorker(stage.engine)).evaluate(async () => {
    const [active] = await chrome.tabs.query({ active: true });
    chrome.commands.onCommand.dispatch('page-panel', active);
  });
  await tab.waitFor(inPanel('#tab-requests:focus'));
  expect(await tab.evaluate(() => document.elementFromPoint(innerWidth - 100, 100).id)).toBe(
    'dsh-lifeline-panel',
  );
});

test('findings, the offer to enable and the list of hosts are accessible at their narrowest', async () => {
  const nginx = await nginxServing('return 502;');
  const origin = remote(nginx.port);
  const offer = await open(`popup.html?origin=${origin}`);
  await offer.waitFor('[data-enable]');
  expect(await faultsOf(offer)).toEqual([]);

  await enableSite(stage, origin);
  await stage.newTab(origin);
  const popup = await open(`popup.html?origin=${origin}`);
  await popup.click('[data-doctor]');
  expect((await readDoctor(popup)).first).toBe('bad-gateway');
  expect(await faultsOf(popup)).toEqual([]);

  const hosts = await open('sidepanel.html#hosts');
  await hosts.page.setViewport(FIREFOX_SIDEBAR);
  await hosts.waitFor('[data-site]');
  expect(await faultsOf(hosts)).toEqual([]);
});
