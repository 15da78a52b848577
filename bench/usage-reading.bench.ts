import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserTab, launchBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import { openSession, waitForText } from '../testbed/dsh/ui.ts';
import { poll } from '../testbed/poll.ts';
import { startProxy } from '../testbed/proxy.ts';
import { callHub } from '../tests/support/hub.ts';
import { median, printTable } from './support/stats.ts';
import { longestPause, ms, startTurn } from './usage/stage.ts';

const SESSIONS = 300;
const REPLY = 'A reply of some length. '.repeat(20);
/** `node bench/usage-reading.bench.ts --quick` times only the first read. */
const isQuick = process.argv.includes('--quick');

/** When the side panel first shows any output tokens, and when it shows all of them. */
const watchTotals = (panel: BrowserTab, total: number) =>
  panel.evaluate(
    (total) =>
      new Promise<{ first: number; full: number; sinceLoad: number }>((resolve) => {
        let first = 0;
        const look = () => {
          const shown = Number(document.querySelector<HTMLElement>('[data-tokens=output]')?.dataset.value);
          if (shown > 0) first ||= Date.now();
          if (shown === total) resolve({ first, full: Date.now(), sinceLoad: performance.now() });
        };
        new MutationObserver(look).observe(document, { subtree: true, childList: true, attributes: true });
        look();
      }),
    total,
  );

/** Every session in turn, in dsh's own pages of 50 messages, with nothing stored. */
const plainRead = (tab: BrowserTab) =>
  tab.evaluate(async () => {
    const call = async (method: string, payload: object) => {
      const body = JSON.stringify({ type: 'client-request', rpcId: 'plain', method, payload });
      const response = await fetch(`/api/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
      return (await response.json()).result.value;
    };
    const start = performance.now();
    let output = 0;
    for (const { sessionId } of (await call('session.list', {})).items) {
      for (let page = { hasMore: true, beforeSeq: undefined }; page.hasMore;) {
        const { events, hasMore } = await call('session.history', { sessionId, beforeSeq: page.beforeSeq });
        for (const { event } of events) output += event.data.usage?.outputTokens ?? 0;
        page = { hasMore, beforeSeq: events[0]?.event.seq };
      }
    }
    return { output, ms: performance.now() - start };
  });

const dsh = await startDsh();
const proxy = await startProxy(dsh.port);
const coldHost = () => dsh.stop().then(dsh.start);
let open = '';

/** Returns the output tokens of all their requests. */
async function makeSessions(): Promise<number> {
  for (let index = 0; index < SESSIONS; index++) {
    open = await dsh.createSession(`Session ${index}`);
    await startTurn(dsh, open, REPLY, index % 50 === 0 ? 60 : 0);
  }
  const isRunning = async () => JSON.stringify(await dsh.call('session.list', {})).includes('"running":true');
  await poll('the turns to end', async () => !(await isRunning()), 120_000);
  return dsh.provider.calls.reduce((sum, { usage }) => sum + (usage?.completion ?? 0), 0);
}

async function timePlainRead(tab: BrowserTab, total: number): Promise<number> {
  await coldHost();
  await tab.goto(`${proxy.origin}/favicon.svg`);
  const plain = await plainRead(tab);
  if (plain.output !== total) throw new Error('The plain read disagrees with the provider.');
  return plain.ms;
}

async function firstVisit(panel: BrowserTab, tab: BrowserTab, total: number): Promise<void> {
  const plainMs = isQuick ? undefined : await timePlainRead(tab, total);
  await coldHost();
  proxy.requests.length = 0;
  const totals = watchTotals(panel, total);
  await openSession(tab, dsh, open, proxy.origin);
  await waitForText(tab, REPLY.trim());
  // The long tasks until then are dsh's own.
  await sleep(500);
  const pause = await longestPause(tab, () => totals);
  const { first, full } = await totals;
  const timeOf = (call: string) =>
    proxy.requests.find(({ path }) => path === `/api/${call}`)?.time ?? Number.NaN;
  const listedAt = timeOf('session.list');
  const plain = plainMs ? `${ms(plainMs)} (${(plainMs / (full - listedAt)).toFixed(1)}×)` : '';
  printTable(
    `${SESSIONS} cold sessions with ${dsh.provider.calls.length} requests on real dsh, from when dsh asks for its list`,
    [
      'first totals',
      'the same from dsh’s first socket',
      'full total',
      'plain one-by-one read',
      'longest pause',
    ],
    [[ms(first - listedAt), ms(first - timeOf('events.mux')), ms(full - listedAt), plain, ms(pause)]],
  );
}

async function secondVisit(panel: BrowserTab, tab: BrowserTab, total: number): Promise<void> {
  const isCaughtUp = async () => JSON.stringify(await callHub(panel, 'inbox.hosts')).includes('"unread":0');
  await poll('the inbox’s first pass', isCaughtUp, 180_000);
  let historyReads = 0;
  tab.page.on('request', async (request) => {
    const call =
      request.url().endsWith('/session.history') && JSON.parse((await request.fetchPostData()) ?? '');
    if (request.url().includes('/session.export')) historyReads++;
    if (call?.rpcId?.startsWith('lifeline')) historyReads++;
  });
  await openSession(tab, dsh, open, proxy.origin);
  const isSwept = async () =>
    JSON.stringify(await callHub(panel, 'usage.overview')).includes('"left":0,"total":0');
  await poll('the second sweep', isSwept);
  await tab.goto('about:blank');
  await panel.page.bringToFront();
  const openings: number[] = [];
  for (let run = 0; run < 5; run++) {
    await sleep(500);
    await panel.page.reload();
    openings.push((await watchTotals(panel, total)).sinceLoad);
  }
  printTable(
    'The same again, nothing changed',
    ['side panel opened to totals, median of 5', 'worst', 'histories read'],
    [[ms(median(openings)), ms(Math.max(...openings)), historyReads]],
  );
}

try {
  const total = await makeSessions();
  const browser = await launchBrowser('chrome', { extension: true });
  try {
    const [panel, tab] = [await browser.openExtensionPage('sidepanel.html#usage'), await browser.newTab()];
    await firstVisit(panel, tab, total);
    if (!isQuick) await secondVisit(panel, tab, total);
  } finally {
    await browser.close();
  }
} finally {
  await Promise.all([proxy.close(), dsh.close()]);
}
