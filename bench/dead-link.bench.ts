import { setTimeout as sleep } from 'node:timers/promises';
import { BROWSERS, launchBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import * as ui from '../testbed/dsh/ui.ts';
import { startProxy } from '../testbed/proxy.ts';
import { sessionSaying, shownAt } from './support/stage.ts';
import { median, printTable, seconds } from './support/stats.ts';

const ROUNDS = 5;
/** How long the page stays on close watch after a prompt or a wake. */
const ALERT_MS = 10_000;

async function measure(name: (typeof BROWSERS)[number]) {
  const [browser, host] = await Promise.all([launchBrowser(name, { extension: true }), startDsh()]);
  const proxy = await startProxy(host.port);
  const otherTab = await browser.newTab();
  const tab = await browser.newTab();
  const sessionId = await sessionSaying(host, 'Ready');
  await ui.openSession(tab, host, sessionId, proxy.origin);
  let replies = 0;
  const script = (until?: Promise<unknown>) => {
    const [start, end] = [`Start ${++replies}.`, `End ${replies}.`];
    return {
      start,
      end,
      prompt: host.provider.script(`Prompt ${replies}`, { kind: 'text', text: `${start} ${end}`, until }),
    };
  };
  const timeUntil = async (text: string) => {
    const from = Date.now();
    return (await shownAt(tab, text)) - from;
  };

  const duringTurn = (what: 'sockets' | 'all') => async (round: number) => {
    const gate = Promise.withResolvers<void>();
    const { prompt, start, end } = script(gate.promise);
    await host.prompt(sessionId, prompt);
    await shownAt(tab, start);
    await sleep(round * 370);
    proxy.blackHole(what);
    gate.resolve();
    return timeUntil(end);
  };
  const beforeSend = (what: 'sockets' | 'all') => async () => {
    const { prompt, end } = script();
    await ui.typeDraft(tab, prompt);
    proxy.blackHole(what);
    await ui.send(tab);
    return timeUntil(end);
  };
  const whileIdle = (then: () => Promise<unknown>) => async () => {
    const { prompt, end } = script();
    proxy.blackHole('sockets');
    await host.prompt(sessionId, prompt);
    await then();
    return timeUntil(end);
  };
  /** The link dies, and a reply is missed, between `leave` and the return that it gives. */
  const whileAway =
    (leave: () => Promise<() => unknown>, ms = 6000) =>
    async () => {
      const comeBack = await leave();
      return whileIdle(() => sleep(ms).then(comeBack))();
    };
  const toOtherTab = async () => {
    await otherTab.page.bringToFront();
    return () => tab.page.bringToFront();
  };
  const shutOut = async () => {
    proxy.refuse();
    proxy.cut();
    return () => proxy.refuse(false);
  };
  const suspend = async () => {
    const group = -Number(browser.browser.process()?.pid);
    process.kill(group, 'SIGSTOP');
    return () => process.kill(group, 'SIGCONT');
  };
  const cases: [string, (round: number) => Promise<number>, number?][] = [
    ['sockets black-holed while a turn runs', duringTurn('sockets')],
    ['sockets black-holed just before the user sends', beforeSend('sockets')],
    ['while a turn runs, pooled HTTP dead too', duringTurn('all')],
    ['just before the user sends, pooled HTTP dead too', beforeSend('all')],
    ['the network comes back', whileIdle(() => tab.evaluate(() => dispatchEvent(new Event('online'))))],
    ['return to the tab', whileAway(toOtherTab), 3],
    ['wake from sleep', whileAway(suspend), 3],
    ['the host is back after 40 s', whileAway(shutOut, 40_000), 2],
    ['black hole on an idle, visible tab', whileIdle(async () => {}), 1],
  ];

  const results = new Map<string, string>();
  for (const [label, run, rounds = ROUNDS] of cases) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      // The idle case is at its worst just after the link was last heard, and off close watch.
      if (rounds === 1) await sleep(ALERT_MS);
      const { prompt, end } = script();
      await host.prompt(sessionId, prompt);
      await shownAt(tab, end);
      await sleep(rounds === 1 ? 300 : 2500);
      times.push(await run(round));
    }
    results.set(label, `${seconds(median(times))} / ${seconds(Math.max(...times))}`);
  }
  await Promise.all([browser.close(), proxy.close(), host.close()]);
  return results;
}

const [chrome, firefox] = await Promise.all(BROWSERS.map(measure));
printTable(
  'Real dsh: from the first missed event until the whole reply is on screen. Median / worst.',
  ['fault', 'Chromium', 'Firefox'],
  [...(chrome ?? [])].map(([label, times]) => [label, times, firefox?.get(label) ?? '']),
);
