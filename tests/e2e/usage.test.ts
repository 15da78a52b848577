import { globSync } from 'node:fs';
import { appendFile, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import axe from 'axe-core';
import Papa from 'papaparse';
import { describe, expect, onTestFinished, test } from 'vitest';
import { COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { openSession } from '../../testbed/dsh/ui.ts';
import { poll } from '../../testbed/poll.ts';
import { connectTo } from '../support/companion.ts';
import { callHub } from '../support/hub.ts';
import { converse, inPanel, PILL, proxyTo, startHost, useEngine } from '../support/stage.ts';
import { loggedCalls, providerCount, runWorkload } from '../usage/workload.ts';

const SLOWLY = { timeout: 60_000, interval: 250 };

async function ledgerRows(panel) {
  const { entries } = await callHub(panel, 'usage.rows', { withCopies: false });
  return entries
    .flatMap(({ session, rows }) => rows.map((row) => ({ ...row, sessionId: session.sessionId })))
    .sort((a, b) => a.id.localeCompare(b.id));
}

const figuresIn = (tab, shadowHost?) =>
  tab.evaluate((id) => {
    const root = id ? document.getElementById(id).shadowRoot : document;
    const tokens = [...root.querySelectorAll('[data-tokens]')].map(({ dataset }) => [
      dataset.tokens,
      +dataset.value,
    ]);
    const requests = Number(root.querySelector('[data-figure=requests]')?.textContent);
    return { ...Object.fromEntries(tokens), requests };
  }, shadowHost);

async function emptyLedger(browser) {
  const panel = await browser.extensionPage('sidepanel.html#usage');
  await callHub(panel, 'usage.delete');
  return panel;
}

/** It runs before the page script, so to that and to dsh the host seems slow. */
function holdListing() {
  const { promise, resolve } = Promise.withResolvers();
  const send = fetch;
  window.releaseListing = resolve;
  window.fetch = (url, init) =>
    String(url).endsWith('/session.list') ? promise.then(() => send(url, init)) : send(url, init);
}

const listingsThrough = (proxy) =>
  proxy.requests.filter(({ path }) => /^\/api\/session.list$/.test(path)).length;

/** With what befalls them at each step of a workload: reloads, a dropped link, and a tab that closes. */
async function threeTroubledTabs(browser, host, sessions) {
  const proxy = await proxyTo(host);
  const tabs = [];
  for (const id of [...sessions, sessions[0]]) {
    tabs.push(await browser.newTab());
    await openSession(tabs.at(-1), host, id, proxy.origin);
  }
  const mishaps = {
    2: () => tabs[0].page.reload(),
    4: () => [proxy.refuse(), proxy.cut()],
    7: () => proxy.heal(),
    9: () => tabs[1].page.reload(),
    11: () => tabs[0].close(),
  };
  return { tabs, mishap: async (step) => void (await mishaps[step]?.()) };
}

async function openUsageTab(tab) {
  await tab.click(PILL);
  await tab.click(inPanel('#tab-usage'));
}

async function seriousFindings(tab, selector) {
  await tab.page.evaluate(axe.source);
  const { violations } = await tab.evaluate((selector) => window.axe.run(selector), selector);
  return violations
    .filter(({ impact }) => /serious|critical/.test(impact))
    .map(({ id, nodes }) => [id, nodes[0].html]);
}

describe('in Chromium', () => {
  const browser = useEngine('chrome');

  test('three tabs, reloads and a dropped link count what the provider counted, as does a cold read', async () => {
    const panel = await emptyLedger(browser);
    const host = await startHost('legacy', { fastRetries: true });
    const sessions = [await host.createSession(), await host.createSession()];
    for (const id of sessions) await converse(host, id, `Begin ${id}`);
    const { tabs, mishap } = await threeTroubledTabs(browser, host, sessions);
    await runWorkload(host, sessions, 6, mishap);

    const purposes = new Set(host.provider.calls.map(({ purpose }) => purpose));
    expect(purposes).toEqual(new Set(['chat', 'title', 'compaction']));
    const expected = providerCount(loggedCalls(host));
    await expect.poll(() => figuresIn(panel), SLOWLY).toEqual(expected);
    const live = await ledgerRows(panel);

    await Promise.all([tabs[1].close(), tabs[2].close(), host.stop()]);
    await callHub(panel, 'usage.delete');
    await host.start();
    await browser.newTab(`http://localhost:${host.port}/`);
    await expect.poll(() => ledgerRows(panel), SLOWLY).toEqual(live);
  });

  test('the session that dsh will open is counted before the host has listed it, and only once', async () => {
    const panel = await emptyLedger(browser);
    const host = await startHost('legacy');
    const proxy = await proxyTo(host);
    const [other, open] = [await host.createSession('Other'), await host.createSession('Open')];
    for (const id of [other, open]) await converse(host, id, `Hello ${id}`);
    const tab = await browser.newTab();
    await tab.page.evaluateOnNewDocument(holdListing);
    const opened = openSession(tab, host, open, proxy.origin);

    const own = loggedCalls(host).filter(({ sessionId }) => sessionId === open);
    await expect.poll(() => figuresIn(panel)).toEqual(providerCount(own));
    expect(listingsThrough(proxy)).toBe(0);
    await tab.evaluate(() => releaseListing());
    await opened;
    await expect.poll(() => figuresIn(panel)).toEqual(providerCount(loggedCalls(host)));
    expect(listingsThrough(proxy)).toBe(1);
    const report = await callHub(panel, 'usage.report', {
      from: 0,
      to: Date.now() + 3600_000,
      by: 'workspace',
    });
    const { items } = await host.call('session.list', {});
    expect(report.parts.map(({ key }) => key)).toEqual([items[0].cwd]);
    expect(Object.fromEntries(report.titles)).toEqual({ [open]: 'Open', [other]: 'Other' });
  });

  test('with the companion, every call that the provider saw is counted', async () => {
    const panel = await emptyLedger(browser);
    const host = await startHost('legacy', { fastRetries: true, plugins: [COMPANION_TARBALL] });
    const companion = await connectTo(host);
    onTestFinished(companion.close);
    const sessions = [await host.createSession(), await host.createSession()];
    await converse(host, sessions[0], 'A title is written before any tab is open');
    const { mishap } = await threeTroubledTabs(browser, host, sessions);

    const held = converse(
      host,
      sessions[1],
      'Retried in place',
      { kind: 'status', status: 402 },
      { kind: 'text', text: 'Done.' },
    );
    const { id } = await poll('the hold', () => companion.status.value.state.holds[0]);
    await companion.call('decide', { id, action: 'retry' });
    await held;
    await companion.call('configure', { hold: false });
    await runWorkload(host, sessions, 7, mishap);

    expect(host.provider.calls.length).toBeGreaterThan(loggedCalls(host).length);
    await expect.poll(() => figuresIn(panel), SLOWLY).toEqual(providerCount(host.provider.calls));
    expect(await panel.evaluate(() => document.body.textContent)).not.toContain('only with the companion');
  });

  test.each([
    ['blob:', 1],
    ["'none'", 0],
  ])('under the policy worker-src %s, a log is counted with %i workers', async (source, workers) => {
    const panel = await emptyLedger(browser);
    const policy = JSON.stringify({ httpEquiv: 'Content-Security-Policy', content: `worker-src ${source}` });
    const rewriteBundle = (text) =>
      `document.head.append(Object.assign(document.createElement('meta'), ${policy}));${text}`;
    const host = await startHost('current', { rewriteBundle });
    const id = await host.createSession('Open');
    await converse(host, id, 'Hello');
    const tab = await browser.newTab();
    await openSession(tab, host, id);
    await expect.poll(() => figuresIn(panel)).toEqual(providerCount(loggedCalls(host)));
    expect(tab.page.workers()).toHaveLength(workers);
  });

  test('the side panel prices, warns, exports, deletes and imports', async () => {
    const panel = await emptyLedger(browser);
    const downloads = await mkdtemp(join(tmpdir(), 'lifeline-downloads-'));
    onTestFinished(() => rm(downloads, { recursive: true }));
    const session = await browser.engine.browser.target().createCDPSession();
    await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: downloads });
    const download = async (what, extension) => {
      await panel.click(`[data-export=${what}]`);
      return join(
        downloads,
        await poll('the file', async () =>
          (await readdir(downloads)).find((name) => name.endsWith(extension)),
        ),
      );
    };
    const textOf = (selector) =>
      panel.evaluate((selector) => document.querySelector(selector)?.textContent, selector);

    const host = await startHost('current');
    const id = await host.createSession('=修复登录');
    await converse(host, id, 'Hello', {
      kind: 'text',
      text: 'Hi there.',
      usage: { prompt: 500_000, completion: 1000 },
    });
    const tab = await browser.newTab();
    await openSession(tab, host, id);
    const counted = providerCount(loggedCalls(host));
    await expect.poll(() => figuresIn(panel), SLOWLY).toEqual(counted);

    await panel.click('[data-fold=prices] summary');
    const typed = {
      provider: 'DeepSeek-Official',
      model: host.provider.calls[0].model,
      input: '２',
      output: '0,0',
    };
    for (const [name, value] of Object.entries(typed))
      await panel.type(`[name=model-price] [name=${name}]`, value);
    await panel.click('[name=model-price] [type=submit]');
    await expect.poll(() => textOf('[data-figure=cost]')).toBe('$1.00');

    await panel.click('[data-fold=budgets] summary');
    await panel.type('[name=monthly]', '1,2\n');
    await tab.waitFor('#dsh-lifeline >>> [data-budget="80"]');
    await openUsageTab(tab);
    await tab.waitFor(inPanel('[data-tokens]'));
    expect(await seriousFindings(tab, '#dsh-lifeline-panel')).toEqual([]);
    await panel.page.bringToFront();
    expect(await seriousFindings(panel, 'body')).toEqual([]);
    await tab.close();

    expect(await textOf('[data-export=csv]')).toBe('Export CSV');
    const csv = Papa.parse(await readFile(await download('csv', '.csv'), 'utf8'), {
      header: true,
      skipEmptyLines: true,
    });
    expect(csv.data).toMatchObject([
      { session_title: "'=修复登录", input_tokens: '500000', output_tokens: '1000', cost: '1' },
    ]);

    const backup = await download('backup', '.json');
    await panel.click('[data-delete^=http]');
    await panel.click('[data-confirm]');
    await expect.poll(() => textOf('.empty h2')).toBe('No usage yet');
    const cutShort = join(downloads, 'cut-short');
    await writeFile(cutShort, (await readFile(backup)).subarray(0, -10));
    for (const [file, said] of [
      [cutShort, 'Nothing was changed'],
      [backup, 'New requests: 1. Already here: 0'],
      [backup, 'New requests: 0. Already here: 1'],
    ]) {
      await (await panel.page.$('[type=file]')).uploadFile(file);
      await expect.poll(() => textOf('.usage-status')).toContain(said);
    }
    await expect.poll(() => figuresIn(panel)).toEqual(counted);
    expect(panel.errors).toEqual([]);
  });
});

describe('in Firefox', () => {
  const browser = useEngine('firefox');

  test('past sessions on real dsh are read from their archives', async () => {
    const panel = await emptyLedger(browser);
    const host = await startHost('legacy');
    const [past, open] = [await host.createSession('Past'), await host.createSession('Open')];
    for (const id of [past, open]) await converse(host, id, 'Hello');
    // dsh pages no log with an event that it does not know, so only the archive can have given the count.
    const unknown = {
      type: 'unknown/event',
      seq: (await host.events(past)).length,
      time: Date.now(),
      data: {},
    };
    await host.stop();
    const [log] = globSync(join(host.home, 'sessions/*', past, '*.zstd'));
    await appendFile(log, zstdCompressSync(`${JSON.stringify(unknown)}\n`));
    await host.start();
    await expect(host.events(past)).rejects.toThrow();

    await openSession(await browser.newTab(), host, open);
    await expect.poll(() => figuresIn(panel), SLOWLY).toEqual(providerCount(loggedCalls(host)));
  });

  test('the open session is counted live, and a history of megabytes in the background', async () => {
    const panel = await emptyLedger(browser);
    const host = await startHost('current', { fastRetries: true });
    const [big, id] = [await host.createSession('Big'), await host.createSession('Open')];
    host.seedHistory(big, { events: 500, bytes: 2_000_000 });
    await converse(host, big, 'After a long history');
    await converse(host, id, 'First');
    const tab = await browser.newTab();
    const proxy = await proxyTo(host);
    await openSession(tab, host, id, proxy.origin);
    await openUsageTab(tab);

    await converse(host, id, 'Second', { kind: 'empty' }, { kind: 'text', text: 'At the second try.' });
    const own = loggedCalls(host).filter(({ sessionId }) => sessionId === id);
    await expect.poll(() => figuresIn(tab, 'dsh-lifeline-panel'), SLOWLY).toEqual(providerCount(own));
    // The seeded turn is one more request, which reported no tokens.
    const all = providerCount(loggedCalls(host));
    await expect.poll(() => figuresIn(panel), SLOWLY).toEqual({ ...all, requests: all.requests + 1 });
    expect(listingsThrough(proxy)).toBe(1);
  });
});
