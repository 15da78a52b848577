import { setTimeout as sleep } from 'node:timers/promises';
import { COMPANION_TARBALL } from '../scripts/lib/paths.ts';
import { launchBrowser, type TestBrowser } from '../testbed/browsers/index.ts';
import { loadCompanion } from '../testbed/dsh/cordis-host.ts';
import { type Dsh, startDsh } from '../testbed/dsh/index.ts';
import { openSession } from '../testbed/dsh/ui.ts';
import { poll } from '../testbed/poll.ts';
import { sessionSaying } from './support/stage.ts';
import { median, percentile, printTable } from './support/stats.ts';

const [HOLDS, REQUESTS, CHUNKS] = [40, 2000, 500];
const PANEL = '#dsh-lifeline-panel >>>';
const summary = (values: number[], digits = 0) =>
  [median(values), percentile(values, 0.95)].map((ms) => `${ms.toFixed(digits)} ms`);

/** Wall-clock times, kept in the page. */
declare const times: { cards: number[]; clicks: number[] };

/** Notes each click, and when each new hold has been painted: in the task after its frame. */
function noteTimes() {
  Object.assign(window, { times: { cards: [], clicks: [] } });
  const root = document.getElementById('dsh-lifeline-panel')?.shadowRoot as ShadowRoot;
  const known = new WeakSet<Element>();
  new MutationObserver(() => {
    const hold = root.querySelector('[data-hold]');
    if (!hold || known.has(hold)) return;
    known.add(hold);
    requestAnimationFrame(() => setTimeout(() => times.cards.push(Date.now())));
  }).observe(root, { childList: true, subtree: true });
  root.addEventListener('click', () => times.clicks.push(Date.now()), true);
}

async function measureHolds(browser: TestBrowser, dsh: Dsh, name: string) {
  const tab = await browser.newTab();
  await openSession(tab, dsh, await sessionSaying(dsh, 'Ready.'));
  await tab.click('#dsh-lifeline >>> [data-link=live]');
  await tab.waitFor(`${PANEL} .inbox`);
  await sleep(1500);
  await tab.evaluate(noteTimes);

  const sessionId = await dsh.createSession('Held');
  const calls = () => dsh.provider.calls.filter((call) => call.sessionId === sessionId);
  const failedAt: number[] = [];
  for (let hold = 0; hold < HOLDS; hold++) {
    const { promise: until, resolve: fail } = Promise.withResolvers<void>();
    const replies = [
      { kind: 'status', status: 402, until },
      { kind: 'text', text: 'Done.' },
    ] as const;
    await dsh.prompt(sessionId, dsh.provider.script(`${name} ${hold}`, ...replies));
    await poll('the request', () => calls().length > 2 * hold);
    await sleep(150);
    failedAt.push(Date.now());
    fail();
    await sleep(250);
    await tab.click(`${PANEL} [data-action=retry]`);
    await sleep(250);
    await dsh.idle(sessionId);
  }
  const { cards, clicks } = await tab.evaluate(() => times);
  const retriedAt = calls().flatMap(({ time }, index) => (index % 2 ? time : []));
  const between = (from: number[], to: number[]) => from.map((time, index) => (to[index] ?? Infinity) - time);
  return [name, ...summary(between(failedAt, cards)), ...summary(between(clicks, retriedAt))];
}

/** One request through the hooks that dsh runs for it, with the companion loaded and then unloaded. */
async function measureOverhead() {
  const { ctx, unload } = await loadCompanion();
  const route = { provider: 'provider', model: 'model' };
  const session = { id: 'session', header: {} };
  const { signal } = new AbortController();
  async function* reply(chunks: number) {
    for (let chunk = 1; chunk < chunks; chunk++) yield { type: 'text-delta' };
    yield { type: 'finish', reason: { kind: 'stop' } };
  }
  async function run() {
    const [first, whole]: [number[], number[]] = [[], []];
    for (let step = 0; step < REQUESTS; step++) {
      const began = performance.now();
      await ctx.waterfall('agent/request', { agent: { session }, turn: 1, step, signal }, async () => route);
      for await (const _ of ctx.waterfall('llm/stream', { ...route, sessionId: session.id }, () =>
        reply(CHUNKS),
      )) {
        first[step] ??= performance.now() - began;
        ctx.emit('session/event', session, { type: 'assistant/chunk' });
      }
      whole.push(performance.now() - began);
    }
    return [...summary(first, 3), ...summary(whole, 3)];
  }
  const loaded = await run();
  await unload();
  return [
    ['with the companion', ...loaded],
    ['without', ...(await run())],
  ];
}

printTable(
  `The hooks of one request on real Cordis, ${REQUESTS} times, with no policy that applies`,
  ['', 'to the first chunk, median', 'p95', `all ${CHUNKS} chunks, median`, 'p95'],
  await measureOverhead(),
);

const dsh = await startDsh({ plugins: [COMPANION_TARBALL] });
const rows = [];
for (const extension of [true, false]) {
  const browser = await launchBrowser('chrome', { extension });
  rows.push(await measureHolds(browser, dsh, extension ? 'extension' : 'served by the host'));
  await browser.close();
}
await dsh.close();
printTable(
  `${HOLDS} holds on real dsh, in Chromium`,
  ['panel', 'provider error to painted card, median', 'p95', 'click to provider request, median', 'p95'],
  rows,
);
