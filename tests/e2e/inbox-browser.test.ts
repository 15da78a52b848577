import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { BROWSERS } from '../../testbed/browsers/index.ts';
import { elementExpression } from '../../testbed/browsers/tab.ts';
import { COMPOSER, openSession, typeDraft } from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { CUT, continuesOf, FAULTS, KEY, NO_BALANCE, OK, runTurn } from '../support/faults.ts';
import { converse, inPanel, PILL, proxyTo, startHost, useEngine, WIRES } from '../support/stage.ts';

const card = (sessionId, part = '') => `[data-card="${sessionId}"] ${part}`.trim();
const action = (sessionId, name) => card(sessionId, `[data-action=${name}]`);
const read = (tab, selector, property = 'textContent') =>
  tab.page.evaluate(`${elementExpression(selector)}?.${property}`);
const isThere = async (tab, selector) => (await read(tab, selector, 'tagName')) != null;

async function watchedTab(stage, host, sessionId, origin?) {
  const tab = await stage.newTab();
  await openSession(tab, host, sessionId, origin);
  await tab.waitFor(`${PILL}[data-link=live]`);
  return tab;
}

/** All that the extension has stored, as text. */
const storedText = (panel) =>
  panel.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const { storage } = globalThis.browser ?? chrome;
    const stored = [await storage.local.get(), await storage.session.get()];
    for (const { name } of await indexedDB.databases()) {
      const db = await result(indexedDB.open(name));
      for (const store of db.objectStoreNames)
        stored.push(await result(db.transaction(store).objectStore(store).getAll()));
      db.close();
    }
    return JSON.stringify(stored);
  });

async function seriousFindings(tab) {
  await tab.page.evaluate(axe.source);
  const { violations } = await tab.evaluate(() => globalThis.axe.run());
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id} ${nodes[0].html}`);
}

describe.each(BROWSERS)('in %s', (name) => {
  const stage = useEngine(name);

  // No code for the inbox differs by both wire and browser.
  test.each(name === 'chrome' ? WIRES : ['legacy'])(
    'on the %s wire each fault is one card, and five tabs send one prompt',
    async (wire) => {
      const host = await startHost(wire, { fastRetries: true });
      const home = await runTurn(host, 'Home', OK);
      const tab = await watchedTab(stage, host, home);
      const panel = await stage.extensionPage('sidepanel.html');
      await panel.waitFor('.inbox');
      const ids = await Promise.all(
        FAULTS.map(([title, reply]) =>
          runTurn(host, `<i>${title}</i>`, ...(reply === CUT ? [CUT, OK] : [reply])),
        ),
      );
      for (const [index, [, , expected]] of FAULTS.entries())
        await panel.waitFor(`${card(ids[index])}[data-class=${expected}]`);
      await expect.poll(() => read(tab, `${PILL} [data-failures]`)).toBe('8');
      expect(await isThere(tab, inPanel('.panel'))).toBe(false);

      await panel.click(card(ids[4], 'summary'));
      await panel.evaluate(() =>
        document.addEventListener('copy', () =>
          Object.assign(window, { copied: document.activeElement.value }),
        ),
      );
      await panel.click(card(ids[4], '[data-copy]'));
      const seen = [
        await panel.waitFor(() => window.copied),
        await read(panel, 'body'),
        await storedText(panel),
      ];
      for (const text of seen) {
        expect(text).toContain('<img src=x>');
        expect(text).not.toContain(KEY);
      }
      expect(await isThere(panel, '.inbox :is(i, img)')).toBe(false);
      expect(await read(panel, '[data-announcer]')).toMatch(/requests? failed/);
      if (name === 'chrome') expect(await seriousFindings(panel)).toEqual([]);

      const tabs = [tab];
      for (const hostName of ['127.0.0.1', '127.0.0.1', '127.0.0.1', 'localhost']) {
        tabs.push(await watchedTab(stage, host, home, `http://${hostName}:${host.port}`));
      }
      const cut = ids[5];
      await panel.click(action(cut, 'continue'));
      await expect.poll(() => isThere(panel, card(cut))).toBe(false);
      await host.idle(cut);
      expect(await continuesOf(host, cut)).toBe(1);

      const setAuto = (input) =>
        panel.evaluate(
          (input) =>
            (globalThis.browser ?? chrome).runtime.sendMessage({ toHub: { call: 'policy.setAuto', input } }),
          input,
        );
      await setAuto({ on: true, firstWaitSeconds: 1 });
      const automatic = await runTurn(host, 'Automatic', CUT, OK);
      await expect.poll(() => continuesOf(host, automatic)).toBe(1);
      await expect.poll(() => isThere(panel, card(automatic))).toBe(false);
      await setAuto({ on: false });

      await panel.click(action(ids[1], 'open'));
      await expect
        .poll(async () => (await Promise.all(tabs.map(({ page }) => page.title()))).join())
        .toContain('402');
      expect([await continuesOf(host, cut), await continuesOf(host, automatic)]).toEqual([1, 1]);
    },
  );
});

describe('in dsh’s own page', () => {
  const stage = useEngine('chrome');

  test('a failure opens the panel without taking the focus, shows after retries, and is not called completed', async () => {
    const host = await startHost('legacy', { fastRetries: true });
    const home = await runTurn(host, 'Home', OK);
    const tab = await watchedTab(stage, host, home);
    await typeDraft(tab, 'half a thought');
    const other = await runTurn(host, 'Background', NO_BALANCE);
    await host.prompt(home, host.provider.script('Overloaded', { kind: 'status', status: 503 }));
    await tab.waitFor(inPanel(card(home)));
    expect(await tab.evaluate((composer) => document.activeElement.matches(composer), COMPOSER)).toBe(true);

    await expect
      .poll(() => read(tab, '[data-lifeline-failure]', 'dataset.lifelineFailure'))
      .toContain('Provider error');
    expect(await read(tab, '[data-lifeline-failure]', 'offsetHeight')).toBeGreaterThan(0);
    expect(await isThere(tab, '[data-chat-flow-kind=turn-error]')).toBe(false);
    const greenDot = `[data-lifeline-session="${other}"][data-lifeline-failed=open] [data-state=done]`;
    await expect.poll(() => read(tab, greenDot, 'checkVisibility()')).toBe(false);

    // The page's own scripts cannot act, and the keyboard can.
    await read(tab, inPanel(action(other, 'continue')), 'click()');
    await read(tab, inPanel(action(other, 'dismiss')), 'focus()');
    await tab.page.keyboard.press('Enter');
    await tab.waitFor(inPanel(`${card(home)}:focus`));
    expect(await continuesOf(host, other)).toBe(0);
    await tab.page.keyboard.press('Escape');

    await tab.page.setViewport({ width: 375, height: 700 });
    await host.prompt(home, host.provider.script('Broke', NO_BALANCE));
    await expect.poll(() => read(tab, inPanel('[data-announcer]'))).toContain('Out of quota');
    expect(await isThere(tab, inPanel('.panel'))).toBe(false);
  });

  test('the pill covers none of dsh’s controls at any width, also while it says Reconnecting', async () => {
    const host = await startHost('legacy');
    const proxy = await proxyTo(host);
    const failed = await runTurn(host, 'A title that is long enough to need cutting short', OK);
    await converse(host, failed, 'Spend more', NO_BALANCE);
    const tabs = [
      await watchedTab(stage, host, failed, proxy.origin),
      await watchedTab(stage, host, await host.createSession(), proxy.origin),
    ];
    await tabs[0].waitFor(`${PILL} [data-pill-cost]`);
    const problems = (tab) =>
      tab.evaluate(() => {
        const pill = document.getElementById('dsh-lifeline').shadowRoot.querySelector('[data-pill]');
        const box = pill.getBoundingClientRect();
        const covered = [...document.querySelectorAll('#root :is(button, a, textarea, header span)')].filter(
          (control) => {
            const other = control.getBoundingClientRect();
            return (
              other.left < box.right &&
              box.left < other.right &&
              other.top < box.bottom &&
              box.top < other.bottom
            );
          },
        );
        const isWhole = [box.left + 2, box.right - 2].every(
          (x) => document.elementFromPoint(x, box.top + box.height / 2)?.id === 'dsh-lifeline',
        );
        return [...covered.map(({ textContent }) => textContent), ...(isWhole ? [] : ['clipped'])];
      });
    for (const isLive of [true, false]) {
      if (!isLive) {
        proxy.refuse();
        proxy.cut();
      }
      for (const tab of tabs) {
        await tab.page.bringToFront();
        await tab.waitFor(isLive ? `${PILL} [data-failures]` : `${PILL}:not([data-link=live])`);
        for (const width of [1280, 768, 560, 430, 375, 320]) {
          await tab.page.setViewport({ width, height: 700 });
          await expect.poll(() => problems(tab), { message: `${width} px` }).toEqual([]);
        }
      }
    }
  });

  test('a failure from while the link was down appears on return, and the switches hide their parts', async () => {
    const host = await startHost('current');
    const proxy = await proxyTo(host);
    const home = await runTurn(host, 'Home', OK);
    const tab = await watchedTab(stage, host, home, proxy.origin);
    await tab.click(PILL);
    await expect.poll(() => read(tab, inPanel('.inbox'))).toContain('No failed requests');
    proxy.refuse();
    proxy.cut();
    await tab.waitFor(inPanel('[data-not-watching]'));
    const missed = await runTurn(host, 'Missed', NO_BALANCE);
    proxy.heal();
    await tab.waitFor(inPanel(card(missed)));

    const popup = await stage.extensionPage('popup.html');
    for (const [name, part] of [
      ['pill', PILL],
      ['requests-panel', inPanel('#tab-requests')],
      ['usage-panel', inPanel('#tab-usage')],
    ]) {
      await popup.waitFor(`[name=${name}]`);
      for (const isOn of [false, true]) {
        await read(popup, `[name=${name}]`, 'click()');
        await expect.poll(() => isThere(tab, part)).toBe(isOn);
      }
    }
  });

  test('with no tab the inbox says so, and Continue opens one', async () => {
    const host = await startHost('current');
    const sessionId = await runTurn(host, 'Unwatched', CUT, OK);
    const tab = await watchedTab(stage, host, sessionId);
    const panel = await stage.extensionPage('sidepanel.html');
    await panel.waitFor(card(sessionId));
    const notice = `[data-not-watching="${loopback(host.port)}"]`;
    await expect.poll(() => isThere(panel, notice)).toBe(false);
    await tab.close();
    await expect.poll(() => read(panel, notice)).toContain('Not watching since');
    await panel.click(action(sessionId, 'continue'));
    await expect.poll(() => isThere(panel, `${card(sessionId)}, ${notice}`)).toBe(false);
    expect(await continuesOf(host, sessionId)).toBe(1);
  });

  test('a countdown set up in the form outlives the service worker, and sends once', async () => {
    const host = await startHost('legacy');
    const home = await runTurn(host, 'Home', OK);
    await watchedTab(stage, host, home);
    const panel = await stage.extensionPage('sidepanel.html#settings');
    await panel.type('[name=firstWaitSeconds]', '４\n');
    await panel.click('[name=auto-continue]');
    await panel.type(`[data-host="${loopback(host.port)}"] [name=maxRetries]`, '0\n');
    await panel.waitFor('[data-restore=maxRetries]');
    expect(await seriousFindings(panel)).toEqual([]);
    await panel.click('#tab-requests');

    const sessionId = await runTurn(host, 'Automatic', { kind: 'status', status: 500 }, OK);
    await expect
      .poll(() => read(panel, card(sessionId, '[data-plan=auto]')))
      .toContain('Auto-continue 1 of 3 in 0:0');
    const worker = await stage.engine.browser.waitForTarget((target) => target.type() === 'service_worker');
    await (await worker.worker()).close();
    await expect.poll(() => continuesOf(host, sessionId), { timeout: 60_000 }).toBe(1);
    await expect.poll(() => isThere(panel, card(sessionId))).toBe(false);
    expect(await continuesOf(host, sessionId)).toBe(1);
  });
});
