import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { snippetsFor } from '../../lib/dsh/snippets.ts';
import { buildDir } from '../../scripts/lib/paths.ts';
import { BROWSERS, launchBrowser } from '../../testbed/browsers/index.ts';
import { puppeteerTab } from '../../testbed/browsers/puppeteer-tab.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { openSession } from '../../testbed/dsh/ui.ts';
import { loopback, REMOTE_NAME } from '../../testbed/net.ts';
import {
  begunSession,
  consult,
  enableSite,
  holdConversation,
  nginxServing,
  pointedAt,
  readDoctor,
  remote,
} from '../support/doctor.ts';
import { inPanel, PILL, startHost, useEngine } from '../support/stage.ts';

const LIVE = `${PILL}[data-link=live]`;

let dsh: Awaited<ReturnType<typeof startDsh>>;
beforeAll(async () => {
  dsh = await startDsh({ trustedHosts: [REMOTE_NAME] });
});
afterAll(() => dsh?.close());

const origin = () => remote(dsh.port);
const hasRandomUuid = (tab) => tab.evaluate(() => 'randomUUID' in crypto);
const hasScripts = (page) =>
  page.evaluate(async () =>
    JSON.stringify(await chrome.scripting.getRegisteredContentScripts()).includes('dsh.test'),
  );

// Each test leaves the browser as the next one needs it: this is one user's way with one host.
describe.each(BROWSERS)('real dsh on plain http, in %s', (name) => {
  const stage = useEngine(name);

  test('stock never connects; once enabled, the open tab offers a reload, and then a conversation works', async () => {
    const tab = await stage.newTab();
    const warnings = [];
    tab.page.on('console', (message) => warnings.push(message.text()));
    await tab.goto(origin());
    await expect.poll(() => warnings.join()).toContain('connection lost, retry #2');
    expect(await tab.evaluate(() => isSecureContext)).toBe(false);
    expect(await hasRandomUuid(tab)).toBe(false);

    await enableSite(stage, origin());
    await tab.waitFor(inPanel('[data-notice=late]'));
    expect((await consult(stage, origin())).first).toBe('late');
    await (await stage.extensionPage(`popup.html?origin=${origin()}`)).click('[data-reload]');
    await tab.waitFor(LIVE);
    await openSession(tab, dsh, await begunSession(dsh), origin());
    await holdConversation(tab, dsh);
    expect((await consult(stage, origin())).findings).toEqual(['settings-refused']);
  });

  test('a page on that host which is not dsh gets nothing', async () => {
    const nginx = await nginxServing(
      'location = / { default_type text/html; return 200 "<h1>A blog</h1>"; }',
    );
    const tab = await stage.newTab(remote(nginx.port));
    expect(await hasRandomUuid(tab)).toBe(false);
    expect((await consult(stage, remote(nginx.port))).findings).toEqual(['not-dsh']);
  });

  test.each(['engine-gaps', 'master'])('the switch %s holds from the first instant', async (switchName) => {
    const page = await stage.extensionPage('popup.html');
    const flip = (on) =>
      page.evaluate((toHub) => chrome.runtime.sendMessage({ toHub }), {
        call: 'settings.switch',
        input: { name: switchName, on },
      });
    await flip(false);
    const tab = await stage.newTab(origin());
    await tab.waitFor('[data-composer-card]');
    expect(await hasRandomUuid(tab)).toBe(false);
    expect((await consult(stage, origin())).first).toBe('insecure-context');
    await flip(true);
  });

  test('the host is named, and removing it takes the permission and the scripts', async () => {
    const site = `[data-site="${origin()}"]`;
    const hosts = await stage.extensionPage('sidepanel.html#hosts');
    await hosts.type(`${site}[data-state=enabled] input`, '  Home   lab \n');
    const tab = await stage.newTab(origin());
    await tab.waitFor(LIVE);
    const popup = await stage.extensionPage(`popup.html?origin=${origin()}`);
    await popup.waitFor(() => document.querySelector('h2')?.textContent === 'Home lab');

    await hosts.click(`${site} [data-remove]`);
    await hosts.waitFor((site) => !document.querySelector(site), {}, site);
    await popup.waitFor('[data-enable]');
    await expect.poll(() => hasScripts(popup)).toBe(false);
    await tab.goto(origin());
    expect(await hasRandomUuid(tab)).toBe(false);
  });

  test('https under a path prefix, with the lines that the doctor prints; a withdrawal is noticed', async () => {
    const host = await startHost('current', { trustedHosts: [REMOTE_NAME] });
    const nginx = await nginxServing(pointedAt(host, snippetsFor('https://dsh.test/team/dsh/').nginx.text), {
      https: true,
    });
    const secure = remote(nginx.port, 'https');
    await enableSite(stage, secure);
    await (await stage.newTab(`${secure}/team/dsh${host.entryPath}`)).waitFor(LIVE);
    expect((await consult(stage, secure)).findings).toEqual([]);

    const hosts = await stage.extensionPage('sidepanel.html#hosts');
    await hosts.waitFor(`[data-site="${secure}"][data-state=enabled]`);
    await hosts.evaluate(() => chrome.permissions.remove({ origins: ['https://dsh.test/*'] }));
    await hosts.waitFor(`[data-site="${secure}"][data-state=withdrawn]`);
  });
});

describe('from the install on, in Chromium', () => {
  const stage = useEngine('chrome', { extension: false });

  test('a tab that was open before offers its reload', async () => {
    const tab = await stage.newTab(loopback(dsh.port));
    await tab.waitFor('[data-composer-card]');
    await stage.engine.browser.installExtension(buildDir('chrome'));
    await tab.click(inPanel('[data-notice=late] .primary'));
    await tab.waitFor(LIVE);
  });

  test('the real popup examines a site that is not enabled', async () => {
    const tab = await stage.newTab(origin());
    await tab.waitFor('[data-composer-card]');
    const [extension] = (await stage.engine.browser.extensions()).values();
    await tab.page.triggerExtensionAction(extension);
    const target = await stage.engine.browser.waitForTarget((target) => target.url().endsWith('popup.html'));
    const popup = puppeteerTab(await target.asPage());
    await popup.waitFor('[data-enable]');
    await popup.evaluate(() => document.querySelector('[data-doctor]').click());
    expect((await readDoctor(popup)).findings).toEqual(['not-permitted']);
  });
});

test('an enabled host stays protected across a restart and an update', async ({ skip }) => {
  // An extension that the test driver installs is gone at a restart, and its grants with it.
  const chromium = await launchBrowser('chrome', {
    extension: false,
    args: [`--load-extension=${buildDir('chrome')}`],
  });
  onTestFinished(() => chromium.close());
  const [id] = (await chromium.browser.extensions()).keys();
  skip(!id, 'Branded Chrome ignores --load-extension.');
  const openExtensionPage = (path) => chromium.newTab(`chrome-extension://${id}/${path}`);
  const isProtected = async () => {
    const popup = await openExtensionPage('popup.html');
    await expect.poll(() => hasScripts(popup)).toBe(true);
    const tab = await chromium.newTab(origin());
    await tab.waitFor(LIVE);
    await tab.close();
  };
  await enableSite({ engine: { openExtensionPage, newTab: chromium.newTab } }, origin());

  await chromium.restart();
  await isProtected();

  // A browser drops registered scripts at an update.
  const popup = await openExtensionPage('popup.html');
  await popup.evaluate(() => chrome.scripting.unregisterContentScripts());
  await chromium.browser.installExtension(buildDir('chrome'));
  await isProtected();
});
