import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserTab, launchBrowser, type TestBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import { openSession } from '../testbed/dsh/ui.ts';
import type { TestHost } from '../testbed/host.ts';
import { startStandIn } from '../testbed/stand-in/index.ts';
import { sessionSaying } from './support/stage.ts';
import { median, percentile, printTable } from './support/stats.ts';

const [FAILURES, BURST, HISTORY, OPENINGS] = [30, 50, 5000, 10];
const PILL = '#dsh-lifeline >>> [data-link=live]';
const ms = (value: number) => `${Math.round(value)} ms`;

/** Page-clock times, kept in the page. */
declare const times: { frames: number[]; cards: number[]; polls: number[] };

/** Notes each failure's frame as the socket delivers it, before dsh or the extension has seen it. */
function noteFrames() {
  Object.assign(window, { times: { frames: [], cards: [], polls: [] } });
  window.WebSocket = new Proxy(WebSocket, {
    construct(Socket, args) {
      const socket: WebSocket = Reflect.construct(Socket, args);
      socket.addEventListener('message', ({ data, timeStamp }) => {
        if (/"host\/agent-error"|"api-session\/error"/.test(data)) times.frames.push(timeStamp);
      });
      return socket;
    },
  });
}

/** Notes when each new card has been painted: in the task after its frame. */
function noteCards() {
  const root = document.getElementById('dsh-lifeline-panel')?.shadowRoot as ShadowRoot;
  const known = new WeakSet<Element>();
  new MutationObserver(() => {
    for (const card of root.querySelectorAll('[data-card]')) {
      if (!known.has(card))
        requestAnimationFrame(() => setTimeout(() => times.cards.push(performance.now())));
      known.add(card);
    }
  }).observe(root, { childList: true, subtree: true });
}

/** The baseline: asks the host once a second whether the session has stopped. It draws nothing. */
function poll(wire: string, sessionId: string) {
  const [method, payload] =
    wire === 'legacy' ? ['session.list', {}] : ['session/list', { args: { _request: {} } }];
  const body = JSON.stringify({ type: 'client-request', rpcId: 'poll', method, payload });
  setInterval(async () => {
    const isNews = times.frames.length > times.polls.length;
    const reply = await fetch(`api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    const rows: { sessionId: string; running: boolean }[] = (await reply.json()).result.value.items;
    if (isNews && rows.some((row) => row.sessionId === sessionId && !row.running))
      times.polls.push(performance.now());
  }, 1000);
}

async function watch(browser: TestBrowser, host: TestHost, sessionId: string): Promise<BrowserTab> {
  const tab = await browser.newTab();
  await tab.page.evaluateOnNewDocument(noteFrames);
  await openSession(tab, host, sessionId);
  await tab.click(PILL);
  await tab.waitFor('#dsh-lifeline-panel >>> .inbox');
  await sleep(1500);
  await tab.evaluate(noteCards);
  return tab;
}

/** Starts a turn in each session, and fails them all once the provider has every request. */
async function failTogether(host: TestHost, sessionIds: string[], afterMs: number) {
  const { promise: until, resolve: fail } = Promise.withResolvers<void>();
  const chats = () => host.provider.calls.filter(({ purpose }) => purpose === 'chat').length;
  const expected = chats() + sessionIds.length;
  const prompt = host.provider.script(`Fail ${expected}`, {
    kind: 'status',
    status: 402,
    message: 'Insufficient Balance',
    until,
  });
  for (const sessionId of sessionIds) await host.prompt(sessionId, prompt);
  while (chats() < expected) await sleep(20);
  await sleep(afterMs);
  fail();
}

async function measureFailures(browser: TestBrowser, host: TestHost, name: string) {
  const [home, other] = [await sessionSaying(host, 'Hello'), await host.createSession('Failing')];
  let tab = await watch(browser, host, home);
  await tab.evaluate(poll, host.wire, other);
  for (let count = 1; count <= FAILURES; count++) {
    // Spread evenly over the baseline's second.
    await failTogether(host, [other], 150 + ((count * 0.618) % 1) * 1000);
    await tab.waitFor((count) => times.cards.length >= count && times.polls.length >= count, {}, count);
  }
  const single = await tab.evaluate(() => times);
  const summary = (seen: number[]) => {
    const delays = single.frames.map((frame, index) => (seen[index] ?? Number.NaN) - frame);
    return `${ms(median(delays))} / ${ms(percentile(delays, 0.95))}`;
  };
  await tab.close();

  const sessionIds: string[] = [];
  for (let index = 0; index < BURST; index++) sessionIds.push(await host.createSession(`Agent ${index}`));
  tab = await watch(browser, host, home);
  await tab.click('#dsh-lifeline-panel >>> [data-action=dismiss]');
  await sleep(300);
  await tab.evaluate(() => times.cards.splice(0));
  await failTogether(host, sessionIds, 3000);
  await tab.waitFor((count) => times.cards.length >= count, {}, BURST);
  const { frames, cards } = await tab.evaluate(() => times);
  await tab.click('#dsh-lifeline-panel >>> [data-action=dismiss-all]');
  await tab.close();
  const last = Math.max(...cards);
  return [
    name,
    summary(single.cards),
    summary(single.polls),
    ms(last - Math.min(...frames)),
    ms(last - Math.max(...frames)),
  ];
}

/** Copies a real closed card until the history is full. */
async function fillHistory(count: number) {
  const result = <Value>(request: IDBRequest<Value>) =>
    new Promise<Value>((resolve) => request.addEventListener('success', () => resolve(request.result)));
  const db = await result(indexedDB.open('dsh-lifeline-inbox'));
  const cards = db.transaction('cards', 'readwrite').objectStore('cards');
  const known = await result(cards.getAll());
  const closed = known.find(({ state }) => state === 'closed');
  for (let index = known.length; index < count; index++)
    cards.put({ ...closed, sessionId: `old-${index}`, time: closed.time - index * 60_000 });
  await new Promise((resolve) => cards.transaction.addEventListener('complete', resolve));
}

/** Resolves with the page's time once `selector` has been painted. */
const painted = (selector: string) =>
  new Promise<number>((resolve) => {
    const look = () =>
      document.querySelector(selector) &&
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    new MutationObserver(look).observe(document, { childList: true, subtree: true });
  });

async function measureOpening(browser: TestBrowser) {
  const panel = await browser.openExtensionPage('sidepanel.html');
  await panel.evaluate(fillHistory, HISTORY);
  await panel.page.evaluateOnNewDocument(`window.opened = (${painted})('[data-not-watching]')`);
  const [opening, history]: [number[], number[]] = [[], []];
  for (let run = 0; run < OPENINGS; run++) {
    await sleep(500);
    await panel.page.reload();
    opening.push((await panel.page.evaluate('opened')) as number);
    const click = `(async (start) => (document.querySelector('[data-history]').click(), await (${painted})('[data-closed]')) - start)(performance.now())`;
    history.push((await panel.page.evaluate(click)) as number);
  }
  return Object.entries({ 'side panel, from navigation': opening, 'History, from the click': history }).map(
    ([what, values]) => [what, ms(median(values)), ms(Math.max(...values))],
  );
}

const browser = await launchBrowser('chrome', { extension: true });
try {
  const rows = [];
  for (const [name, start] of [
    ['real dsh', startDsh],
    ['stand-in', () => startStandIn({ checkResults: false })],
  ] as const) {
    const host = await start();
    rows.push(await measureFailures(browser, host, name).finally(() => host.close()));
  }
  printTable(
    `From a failure's frame to its painted card, in Chromium (${FAILURES} failures: median / p95)`,
    [
      'host',
      'Lifeline',
      'polling once a second',
      `${BURST} at once, from the first frame`,
      'from the last frame',
    ],
    rows,
  );
  printTable(
    `Opening with ${HISTORY} closed cards (${OPENINGS} runs)`,
    ['view', 'median', 'slowest'],
    await measureOpening(browser),
  );
} finally {
  await browser.close();
}
