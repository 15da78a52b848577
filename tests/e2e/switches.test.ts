import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { REPAIRS } from '../../lib/repairs/index.ts';
import { BROWSERS, ENGINES, launchBrowser } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { SESSION_CONTROLLER_ID } from '../../testbed/stand-in/index.ts';
import { pageStatus, repairStatus, showSession } from '../support/page.ts';
import { PILL, startHost, useEngine } from '../support/stage.ts';

async function servePage(html) {
  const server = createServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end(html),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return loopback(server.address().port);
}

/** What a page's first script can see of its surroundings. */
const LOOK = `({
  globals: Object.getOwnPropertyNames(window).filter((name) => /lifeline|wxt|ModuleLoader|^page$|core-js/i.test(name)),
  natives: [WebSocket, EventSource, fetch, setTimeout, Function.prototype.toString].map((fn) => /^function \\w+\\(/.exec(fn)?.[0]),
})`;
const UNTOUCHED = {
  globals: [],
  natives: ['WebSocket', 'EventSource', 'fetch', 'setTimeout', 'toString'].map((name) => `function ${name}(`),
};

describe.each(ENGINES)('%s', (name) => {
  const browser = useEngine(name);

  test('a page that is not dsh gets no hook, no global and no DOM', async () => {
    const first = `window.early = ${LOOK}`;
    const origin = await servePage(
      `<!doctype html><head><script>${first}</script></head><body><p>Hi</p></body>`,
    );
    const tab = await browser.newTab(origin);
    expect(await tab.evaluate(() => early)).toEqual(UNTOUCHED);
    expect(await tab.evaluate((look) => new Function(`return ${look}`)(), LOOK)).toEqual(UNTOUCHED);
    expect(await tab.evaluate(() => document.body.innerHTML)).toBe('<p>Hi</p>');
  });

  test('a page with a loader of its own under that name keeps it, and gets nothing', async () => {
    const tab = await browser.newTab(
      await servePage('<head><script>window.__ModuleLoader__ = { mine: 1 }</script></head>'),
    );
    const descriptor = await tab.evaluate(() => Object.getOwnPropertyDescriptor(window, '__ModuleLoader__'));
    expect(descriptor).toEqual({ value: { mine: 1 }, writable: true, enumerable: true, configurable: true });
    expect((await tab.evaluate((look) => new Function(`return ${look}`)(), LOOK)).natives).toEqual(
      UNTOUCHED.natives,
    );
  });

  test('the page script’s hooks are in place before dsh’s second script runs', async () => {
    const loader = 'window.__ModuleLoader__ = { mode: "queue", pendingQueue: [], load() {}, create() {} }';
    const scripts = [`${loader}; window.Native = WebSocket`, 'window.isTapped = WebSocket !== Native'];
    const tab = await browser.newTab(
      await servePage(`<head><script>${scripts.join('</script><script>')}</script></head>`),
    );
    expect(await tab.evaluate(() => isTapped)).toBe(true);
  });
});

describe.each(BROWSERS)('%s', (name) => {
  const browser = useEngine(name);
  const openPopup = (host) =>
    browser.extensionPage(`popup.html?origin=${encodeURIComponent(loopback(host.port))}`);
  const flip = async (popup, name) => {
    await popup.waitFor(`input[name=${name}]:enabled`);
    await popup.evaluate((name) => document.querySelector(`input[name=${name}]`).click(), name);
  };
  const stateOf = async (tab, id) => (await repairStatus(tab, id)).state;

  test('an ordinary conversation on real dsh reads the same, with no new console error', async () => {
    const stock = await launchBrowser(name, { extension: false });
    onTestFinished(() => stock.close());
    const host = await startHost('legacy');
    const talk = async (tab) => {
      await ui.openSession(tab, host, await host.createSession());
      await ui.send(tab, host.provider.script('Hello', { kind: 'text', text: 'Hello to **you**' }));
      await tab.waitFor('[data-chat-flow-kind=turn-tail]');
      const read = { kind: 'tool', name: 'read', args: { file_path: 'missing.txt' } };
      await ui.send(
        tab,
        host.provider.script('Read it', read, { kind: 'text', text: 'There is no such file' }),
      );
      await tab.waitFor(() => document.querySelectorAll('[data-chat-flow-kind=turn-tail]').length === 2);
      // Clock times and speeds differ from run to run.
      const rows = (await ui.transcript(tab)).map(({ kind, text }) =>
        kind === 'turn-tail' ? kind : `${kind}: ${text.replace(/\d+:\d+/, '')}`,
      );
      return { rows, errors: tab.errors.map(String) };
    };
    const without = await talk(await stock.newTab());
    const tab = await browser.newTab();
    expect(await talk(tab)).toEqual(without);
    expect(without.rows).toContain('assistant-step: There is no such file');
    await tab.waitFor(PILL);
    const { repairs } = await pageStatus(tab);
    expect(repairs.filter(({ state }) => state !== 'active' && state !== 'not-needed')).toEqual([]);
  });

  test('the popup shows the host, its link and every repair', async () => {
    const host = await startHost('current');
    host.faults.nullRecord();
    await showSession(await browser.newTab(), host);
    const popup = await openPopup(host);
    await popup.waitFor('[data-link=live]');
    await popup.waitFor('[data-repair=stuck-history][data-state=active][data-count="1"]');
    const shown = await popup.evaluate(() => ({
      text: document.body.textContent,
      repairs: [...document.querySelectorAll('[data-repair]')].map((row) => row.dataset.repair),
    }));
    expect(shown.text).toContain(`127.0.0.1:${host.port}`);
    expect(shown.repairs.sort()).toEqual(REPAIRS.map(({ id }) => id).sort());
  });

  test('a hook that throws reads failed, and dsh still works', async () => {
    const trap =
      'Object.defineProperty(Session.prototype, "failEventStream", { get() { throw new Error("a trap") } });';
    const host = await startHost('current', {
      rewriteBundle: (text, id) =>
        id === SESSION_CONTROLLER_ID ? text.replace('exports.apply =', `${trap} $&`) : text,
    });
    const tab = await browser.newTab();
    await showSession(tab, host);
    await ui.send(tab, host.provider.script('Still there?', { kind: 'text', text: 'All is well' }));
    await ui.waitForText(tab, 'All is well');
    expect(await repairStatus(tab, 'stuck-history')).toMatchObject({ state: 'failed', reason: 'a trap' });
    expect(await stateOf(tab, 'dead-link')).toBe('active');
    expect(tab.errors).toEqual([]);
    await (await openPopup(host)).waitFor('[data-repair=stuck-history][data-state=failed]');
  });

  test('a client that has changed reads no-match, and dsh still works', async () => {
    const host = await startHost('current', {
      rewriteBundle: (text) =>
        text.replaceAll('openPromise', 'pendingOpen').replaceAll(/\bfork\(/g, 'branch('),
    });
    const tab = await browser.newTab();
    await showSession(tab, host);
    await ui.send(tab, host.provider.script('Still there?', { kind: 'text', text: 'All is well' }));
    await ui.waitForText(tab, 'All is well');
    const popup = await openPopup(host);
    await popup.waitFor('[data-repair=stuck-history][data-state=no-match]');
    await popup.waitFor('[data-repair=failed-fork][data-state=no-match]');
    expect(tab.errors).toEqual([]);
  });

  test('a switch acts at once, holds from the first instant of a load, and survives a restart', async () => {
    const host = await startHost('current');
    const tab = await browser.newTab();
    await showSession(tab, host);
    await tab.waitFor(PILL);
    let popup = await openPopup(host);
    const isFetchNative = () => tab.evaluate(() => String(fetch).startsWith('function fetch('));
    expect(await isFetchNative()).toBe(false);

    await flip(popup, 'dead-link');
    await flip(popup, 'stuck-views');
    await expect.poll(() => stateOf(tab, 'stuck-views')).toBe('off');
    expect(await stateOf(tab, 'dead-link')).toBe('off');
    expect(await isFetchNative()).toBe(true);
    expect(await stateOf(tab, 'stuck-history')).toBe('active');
    await flip(popup, 'master');
    await tab.waitFor(() => !document.querySelector('[id^=dsh-lifeline]'));
    expect((await pageStatus(tab)).repairs.filter(({ state }) => state !== 'off')).toEqual([]);

    await browser.engine.restart();
    popup = await openPopup(host);
    await popup.waitFor('input[name=master]:not(:checked)');
    await popup.waitFor(async () => (await chrome.scripting.getRegisteredContentScripts()).length > 0);
    // This page asks before any message from the extension can have come.
    const ask = `window.__ModuleLoader__ = { mode: "queue", pendingQueue: [], load() {}, create() {} };
      </script><script>
      addEventListener("dsh-lifeline:status", (event) => { window.first ??= JSON.parse(event.detail) });
      dispatchEvent(new CustomEvent("dsh-lifeline:command", { detail: '{"type":"report"}' }))`;
    const early = await browser.newTab(await servePage(`<head><script>${ask}</script></head>`));
    expect(await early.evaluate(() => [...new Set(first.repairs.map(({ state }) => state))])).toEqual([
      'off',
    ]);

    const again = await browser.newTab();
    await showSession(again, host);
    await flip(popup, 'master');
    await again.waitFor(`${PILL}[data-link=live]`);
    expect(await stateOf(again, 'stuck-history')).toBe('active');
    expect(await stateOf(again, 'dead-link')).toBe('off');
  });
});

describe('chrome', () => {
  const browser = useEngine('chrome');

  test('a dsh page that the browser loads ahead of the user gets its panel once it is shown', async () => {
    const origin = await servePage(`<script>
      if (location.search) window.__ModuleLoader__ = { mode: "queue", pendingQueue: [], load() {}, create() {} };
      </script><script>
      // By then the loader would have asked for the last time.
      if (document.prerendering) setTimeout(() => (localStorage.isReady = window.wasEarly = true), 3000);
      </script><script type="speculationrules">{ "prerender": [{ "urls": ["?dsh"] }] }</script>
      <a href="?dsh">dsh</a><div data-slot="sidebar.footer.action"></div>`);
    const tab = await browser.newTab(origin);
    await tab.waitFor(() => localStorage.isReady);
    await Promise.all([tab.page.waitForNavigation(), tab.click('a')]);
    await tab.waitFor(PILL);
    expect(await tab.evaluate(() => wasEarly)).toBe(true);
  });
});
