import { setTimeout as sleep } from 'node:timers/promises';
import { BROWSERS, launchBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import * as ui from '../testbed/dsh/ui.ts';
import { startProxy } from '../testbed/proxy.ts';
import { sessionSaying, shownAt } from './support/stage.ts';
import { printTable, seconds } from './support/stats.ts';

const MINUTE = 60_000;
const MINUTES = 10;

const [host, idleHost] = await Promise.all([startDsh(), startDsh()]);
const sessionId = await sessionSaying(host, 'Ready');
const idleSessionId = await sessionSaying(idleHost, 'Ready');

/** Two browsers, since a window shows one tab. Each tab has a link of its own. */
async function setUp(name: (typeof BROWSERS)[number]) {
  const launch = () => launchBrowser(name, { extension: true });
  const [first, second] = [await launch(), await launch()];
  const open = async (browser: typeof first, dsh: typeof host, id: string) => {
    const [tab, proxy] = [await browser.newTab(), await startProxy(dsh.port)];
    await ui.openSession(tab, dsh, id, proxy.origin);
    await shownAt(tab, 'Ready');
    return { tab, proxy };
  };
  const hidden = await open(first, idleHost, idleSessionId);
  const slow = await open(first, host, sessionId);
  const down = await open(second, host, sessionId);
  if (!(await hidden.tab.evaluate(() => document.hidden))) throw new Error('The hidden tab is visible.');
  return { hidden, slow, down, closers: [first, second, hidden.proxy, slow.proxy, down.proxy] };
}

const stages = [];
for (const name of BROWSERS) stages.push(await setUp(name));
await sleep(5000);
for (const { hidden, slow, down } of stages) {
  for (const { proxy } of [hidden, slow, down]) proxy.requests.length = 0;
  slow.proxy.delay(300, 100);
  down.proxy.refuse();
  down.proxy.cut();
}

const startedAt = Date.now();
let lastReply = '';
for (let round = 0; Date.now() - startedAt < MINUTES * MINUTE; round++) {
  lastReply = `Reply ${round} has ended.`;
  const prompt = host.provider.script(
    `Round ${round}`,
    { kind: 'tool', name: 'bash', args: { command: 'sleep 60', description: 'Wait', timeoutMs: 2 * MINUTE } },
    { kind: 'text', text: `${'A word. '.repeat(50)}${lastReply}`, gapMs: 50 },
  );
  const promptedAt = Date.now();
  await host.prompt(sessionId, prompt);
  await sleep(40_000 + 2111 * round);
  const block = () => {
    for (const until = Date.now() + 5000; Date.now() < until;);
  };
  for (const { slow } of stages) await slow.tab.evaluate(block);
  await host.idle(sessionId);
  if (Date.now() - promptedAt < MINUTE) throw new Error('The tool call was not silent for a minute.');
}

const endedAt = Date.now();
const columns = await Promise.all(
  stages.map(async ({ hidden, slow, down }) => {
    const triesFrom = (time: number) =>
      down.proxy.requests.filter(
        (request) =>
          (request.method === 'HEAD' || request.path.endsWith('.mux')) &&
          request.time >= time &&
          request.time < time + MINUTE,
      ).length;
    const notices = await down.tab.evaluate(
      () =>
        document.getElementById('dsh-lifeline-panel')?.shadowRoot?.querySelectorAll('[data-notice]').length,
    );
    down.proxy.heal();
    const healedAt = Date.now();
    return [
      // A check dials the other socket only.
      slow.proxy.requests.filter(({ path }) => path.endsWith('/events.host')).length,
      Number.isFinite(await shownAt(slow.tab, lastReply)) ? 'yes' : 'no',
      (hidden.proxy.requests.length / ((Date.now() - startedAt) / MINUTE)).toFixed(1),
      `${triesFrom(startedAt)} / ${triesFrom(endedAt - MINUTE)}`,
      notices ?? 0,
      seconds((await shownAt(down.tab, lastReply)) - healedAt),
    ];
  }),
);
await Promise.all([host, idleHost, ...stages.flatMap(({ closers }) => closers)].map((part) => part.close()));

printTable(
  `Real dsh, for ${((endedAt - startedAt) / MINUTE).toFixed(1)} minutes of real time.`,
  ['measure', 'Chromium', 'Firefox'],
  [
    'reconnects on a healthy 600 ms link with jitter, silent tool calls and a blocked page',
    'that tab is up to date',
    'requests a minute from an idle hidden tab',
    'host out of reach: tries in the first / last minute',
    'notices on screen',
    'from its return until the tab is up to date',
  ].map((label, row) => [label, ...columns.map((column) => column[row] ?? '')]),
);
