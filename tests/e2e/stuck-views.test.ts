import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { interceptCall } from '../support/intercept.ts';
import { repairStatus, sessionWith, showSession } from '../support/page.ts';
import { inPanel, startHost, useEngine, useHosts } from '../support/stage.ts';

/** Past the moment at which the extension would have stepped in. */
const STOCK_WAIT_MS = 2000;
/** After 35 s any busy view is released, whatever its cause. */
const BEFORE_LAST_RESORT_MS = 30_000;

const hostOn = useHosts();

/** Real dsh with its Cordis context in reach, so that a test can make one of its services throw. */
async function realDsh(browser, host) {
  const tab = await browser.newTab();
  await tab.page.setRequestInterception(true);
  tab.page.on('request', async (request) => {
    if (!request.url().includes('/dsh-client-ui-layout/client.js')) return request.continue();
    const bundle = await (await fetch(request.url())).text();
    const body = bundle.replace('function apply(ctx) {', '$& globalThis.dsh = ctx.root;');
    return request.respond({ contentType: 'text/javascript', body });
  });
  await showSession(tab, host);
  return tab;
}

const press = (tab, label) =>
  tab.waitFor(
    (label) => {
      const button = [...document.querySelectorAll('button:enabled')].findLast((each) =>
        each.textContent.trim().startsWith(label),
      );
      button?.click();
      return !!button;
    },
    {},
    label,
  );

const statusOf = (tab, slot, id) =>
  tab.evaluate(
    (slot, id) => {
      const entry = dsh
        .get('slots')
        .entries(slot)
        .find(({ options }) => (options.id ?? options.key) === id);
      const { status, saving } = Object.values(entry.inject().hooks)[0].getSnapshot();
      return status ?? (saving ? 'saving' : 'idle');
    },
    slot,
    id,
  );

const breakSettingsWrites = (tab) =>
  tab.evaluate(() => {
    const prototype = Object.getPrototypeOf(dsh.get('settingsScope').bind({ namespace: 'locale' }));
    const { set } = prototype;
    prototype.set = () => {
      prototype.set = set;
      return Promise.reject(new Error('the write threw'));
    };
  });

describe.each([false, true])('extension: %s', (extension) => {
  const browser = useEngine('chrome', { extension });

  /** Stock dsh stays as it is. With the extension the view moves on. */
  async function expectOutcome(read, stuck, released) {
    if (extension) return expect.poll(read, { timeout: BEFORE_LAST_RESORT_MS }).toEqual(released);
    await expect.poll(read).toEqual(stuck);
    await sleep(STOCK_WAIT_MS);
    expect(await read()).toEqual(stuck);
  }

  test('D9: a throw in the session list', async () => {
    const host = await startHost('current');
    await sessionWith(host, 'An answer');
    const tab = await browser.newTab();
    await interceptCall(
      tab,
      'session/list',
      (attempt) => attempt === 1 && { ok: true, value: { items: null } },
    );
    await tab.goto(loopback(host.port) + host.entryPath);
    const read = () =>
      tab.evaluate(() => [
        globalThis.standIn?.manager.listState,
        document.querySelectorAll('[role=treeitem]').length,
      ]);
    await expectOutcome(read, ['loading', 0], ['idle', 1]);
  });

  test('D10: a throw in the list of subagents', async () => {
    const host = await startHost('current');
    const tab = await browser.newTab();
    let broken = true;
    await interceptCall(tab, 'subagents/list', () => broken && { ok: true, value: { entries: null } });
    const sessionId = await showSession(tab, host);
    const read = () => tab.evaluate((id) => standIn.manager.catalogs.get(id)?.state, sessionId);
    await expectOutcome(read, 'loading', 'error');
    broken = false;
    await tab.evaluate((id) => standIn.refreshSubagents(id), sessionId);
    await expect.poll(read).toBe('ready');
  });

  test('D19: a first prompt that fails', async () => {
    const host = await startHost('current');
    const tab = await browser.newTab();
    await interceptCall(tab, 'session/prompt', () => ({
      ok: false,
      error: { code: 'gateway/internal', message: 'No', details: {} },
    }));
    const sessionId = await host.createSession();
    await ui.openSession(tab, host, sessionId);
    await ui.send(tab, 'Hello');
    const read = () =>
      tab.evaluate((id) => {
        const { promptError, awaitingFirstTurn } = standIn.binding(id).session.getSnapshot();
        return promptError && awaitingFirstTurn;
      }, sessionId);
    await expectOutcome(read, true, false);
  });

  test('D15, D17: a throw while the permission row and the models page load', async () => {
    const tab = await realDsh(browser, await hostOn('legacy'));
    await tab.evaluate(() => {
      dsh.get('settingsScope').describe().ensure = () => Promise.reject(new Error('the read threw'));
    });
    await press(tab, 'Settings');
    await expectOutcome(() => statusOf(tab, 'settings.general.item', 'permission'), 'loading', 'error');

    await tab.evaluate(() => {
      const { controller } = dsh
        .get('slots')
        .entries('settings.section')
        .find(({ options }) => options.id === 'models')
        .inject();
      delete dsh.get('settingsScope').describe().ensure;
      controller.schema = { ...controller.schema, getPath: () => undefined.path };
      controller.load();
    });
    await press(tab, 'Models');
    await expectOutcome(() => statusOf(tab, 'settings.section', 'models'), 'loading', 'error');
  });

  test('D18: a throw while the welcome notice is confirmed', async () => {
    const host = await startHost('legacy');
    const tab = await realDsh(browser, host);
    await host.call('settings.update', { ns: 'ui-onboarding', patch: { welcomeNoticeVersion: 'older' } });
    await ui.openSession(tab, host, await host.createSession());
    await tab.waitFor('[role=dialog] button');
    await breakSettingsWrites(tab);
    // A page that is busy just after the throw makes the repair's next look late.
    await tab.evaluate(() => {
      const block = () => {
        for (const until = Date.now() + 700; Date.now() < until;);
      };
      addEventListener('unhandledrejection', block, { once: true });
    });
    await press(tab, 'Continue');
    await expectOutcome(() => statusOf(tab, 'settings.onboarding', 'welcome-notice'), 'saving', 'error');
    if (!extension) return;
    await press(tab, 'Continue');
    await tab.waitFor(() => !document.querySelector('[role=dialog]'));
  });

  test('D13: a throw while a plugin’s settings are saved', async () => {
    const tab = await realDsh(browser, await hostOn('legacy'));
    await breakSettingsWrites(tab);
    const card = await tab.evaluate(() => {
      const [entry] = dsh.get('slots').entries('settings.plugin.item');
      entry.inject().edit('timeoutMs', '1234');
      entry.inject().save();
      return entry.options.key;
    });
    const read = async () => [
      await statusOf(tab, 'settings.plugin.item', card),
      await tab.evaluate(
        () =>
          document
            .getElementById('dsh-lifeline-panel')
            ?.shadowRoot.querySelector('[data-notice=view-failed] pre')?.textContent ?? '',
      ),
    ];
    await expectOutcome(read, ['saving', ''], ['saving', `the write threw (settings: ${card})`]);
    if (extension) await tab.waitFor(inPanel('[data-notice=view-failed] [data-reload]'));
  });

  test('D21: a fork that fails', async () => {
    const host = await hostOn('legacy');
    const tab = await browser.newTab();
    const calls = await interceptCall(tab, 'session.fork', () => ({
      ok: false,
      error: { code: 'internal', message: 'the disk is <b>full</b>', details: {} },
    }));
    await showSession(tab, host);
    await tab.click('[data-chat-flow-kind=turn-tail] button[aria-label*=ranch]');
    await expect.poll(() => calls.length).toBe(1);
    const read = () =>
      tab.evaluate(() =>
        [document.body, document.getElementById('dsh-lifeline-panel')?.shadowRoot].some((root) =>
          root?.textContent.includes('the disk is <b>full</b>'),
        ),
      );
    await expectOutcome(read, false, true);
    if (extension) expect(await repairStatus(tab, 'failed-fork')).toMatchObject({ count: 1 });
  });
});
