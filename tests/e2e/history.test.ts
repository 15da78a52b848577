import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { interceptCall } from '../support/intercept.ts';
import { flowText, pageStatus, repairStatus, sessionWith, showSession, startReply } from '../support/page.ts';
import { converse, inPanel, proxyTo, startHost, useEngine, useHosts } from '../support/stage.ts';

const hostOn = useHosts();

const noticeText = (tab, kind) =>
  tab.waitFor(
    (kind) =>
      document.getElementById('dsh-lifeline-panel')?.shadowRoot.querySelector(`[data-notice=${kind}]`)
        ?.textContent,
    { timeout: 60_000 },
    kind,
  );

const answers = (tab) =>
  tab.evaluate(() =>
    fetch('/favicon.svg', { cache: 'no-store', signal: AbortSignal.timeout(2000) }).then(
      () => true,
      () => false,
    ),
  );

describe('without the extension', () => {
  const browser = useEngine('chrome', { extension: false });

  test('a sixth tab of real dsh hangs HTTP in the first', async () => {
    const host = await startHost('legacy');
    const first = await browser.newTab();
    await showSession(first, host);
    for (let tabs = 1; tabs < 6; tabs++) await browser.newTab(loopback(host.port));
    await expect.poll(() => answers(first), { timeout: 30_000 }).toBe(false);
  });
});

describe('chrome', () => {
  const browser = useEngine('chrome');

  test('12 tabs of real dsh work, on one plugin feed that outlives its tab', async () => {
    const host = await startHost('legacy');
    const proxy = await proxyTo(host);
    const tabs = [await browser.newTab()];
    const sessionId = await showSession(tabs[0], host, proxy.origin);
    while (tabs.length < 12) {
      tabs.push(await browser.newTab(proxy.origin));
      await ui.waitForText(tabs.at(-1), 'An earlier answer', 40_000);
    }
    await converse(host, sessionId, 'Everyone there?', { kind: 'text', text: 'All here' });
    // A hidden tab draws streamed text only when it is shown, so the host is asked from each instead.
    for (const tab of tabs) await expect.poll(() => answers(tab)).toBe(true);
    await ui.waitForText(tabs.at(-1), 'All here');

    const feeds = () => proxy.requests.filter(({ path }) => path === '/plugins/events').length;
    const before = feeds();
    await tabs.at(-1).goto('about:blank');
    await expect.poll(feeds).toBeGreaterThan(before);
  }, 240_000);

  test('a history slower than dsh’s time limit is labelled slow, and then loaded again, one at a time', async () => {
    const host = await hostOn('legacy');
    const tab = await browser.newTab();
    // dsh's 30 s, cut to just past the label.
    await tab.page.evaluateOnNewDocument(() => {
      const { timeout } = AbortSignal;
      AbortSignal.timeout = (ms) => timeout(ms === 30_000 ? 12_000 : ms);
    });
    const calls = await interceptCall(tab, 'session.history', (call) => call === 1 && 'never');
    await ui.openSession(tab, host, await sessionWith(host, 'At last'));
    expect(await noticeText(tab, 'history-slow')).toContain('slow to load');
    expect(calls).toHaveLength(1);
    await ui.waitForText(tab, 'At last');
    expect(calls).toHaveLength(2);
    expect((await pageStatus(tab)).notices).toEqual([]);
  });

  test('a damaged log keeps its error, with an explanation and Try again, and the link is not blamed', async () => {
    const host = await hostOn('legacy');
    const sessionId = await sessionWith(host, 'Mended');
    const tab = await browser.newTab();
    let damaged = true;
    const error = { code: 'internal', message: 'corrupt session log: bad JSON at line 7', details: {} };
    const calls = await interceptCall(tab, 'session.history', () => damaged && { ok: false, error });
    await ui.openSession(tab, host, sessionId);
    const notice = await noticeText(tab, 'history-failed');
    expect(notice).toContain('The connection works, but the host could not read this session.');
    expect(notice).toContain(error.message);
    expect(await flowText(tab)).toContain(error.message);
    expect(await repairStatus(tab, 'dead-link')).toMatchObject({ count: 0 });
    await tab.evaluate(() =>
      document.getElementById('dsh-lifeline-panel').shadowRoot.querySelector('[data-retry]').click(),
    );
    await sleep(500);
    expect(calls).toHaveLength(4);

    damaged = false;
    await tab.click(inPanel('[data-retry]'));
    await ui.waitForText(tab, 'Mended');
  });

  test('a session of 30,000 events is fetched once, and a busy page is not taken for a dead link', async () => {
    const host = await startHost('legacy');
    const sessionId = await host.createSession('Long');
    await converse(host, sessionId, 'Go on and on', {
      kind: 'text',
      text: `${'word '.repeat(30_000)}finally`,
    });
    await startReply(host, await host.createSession('Running'));
    const tab = await browser.newTab();
    const calls = await interceptCall(tab, 'session.history', () => {});
    await ui.openSession(tab, host, sessionId);
    await ui.waitForText(tab, 'finally', 60_000);
    await tab.evaluate(() => {
      for (const until = Date.now() + 5000; Date.now() < until;);
    });
    await sleep(2000);
    expect(calls).toHaveLength(1);
    expect(await repairStatus(tab, 'dead-link')).toMatchObject({ count: 0 });
  });
});
