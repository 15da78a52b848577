import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser, type Tab } from '../testbed/browsers/index.ts';
import * as ui from '../testbed/dsh/ui.ts';
import { poll } from '../testbed/poll.ts';
import { startProxy } from '../testbed/proxy.ts';
import { startStandIn } from '../testbed/stand-in/index.ts';
import { applyDeadlinePolicy } from './recovery/deadline-policy.ts';
import { type Arm, recoveryMs } from './recovery/play.ts';
import { type Scenario, scenarioOf } from './recovery/scenarios.ts';
import { sessionSaying, shownAt } from './support/stage.ts';
import { percentile, printTable, seconds } from './support/stats.ts';

// The first 30 of the simulation's scenarios in which the two policies are closest, in real time in Chromium.
const scenarios = Array.from({ length: 1000 }, (_, index) => scenarioOf(index + 1))
  .filter(({ fault }) => fault === 'stalled replacement')
  .slice(0, 30);
const COMPARED = ['deadline', 'Lifeline'] as const;

const inPage = (tab: Tab, source: string) => tab.evaluate((source) => void new Function(source)(), source);

async function playAll(arm: Arm): Promise<number[]> {
  const browser = await launchBrowser('chrome', { extension: arm === 'Lifeline' });
  const host = await startStandIn();
  const proxy = await startProxy(host.port);
  const tab = await browser.newTab();
  await ui.openSession(tab, host, await sessionSaying(host, 'Ready'), proxy.origin);
  if (arm === 'deadline') await inPage(tab, `(${applyDeadlinePolicy})(standIn.rootCtx.get('remote'))`);

  async function play({ seed, roundTripMs, jitterMs, hostMs, stalls, disruption }: Scenario) {
    proxy.delay(0);
    host.faults.clear();
    const sessionId = await sessionSaying(host, `Before ${seed}.`);
    const view = `standIn.binding('${sessionId}').session`;
    await poll('the session', () => inPage(tab, `standIn.open('${sessionId}')`).then(() => true));
    await shownAt(tab, `Before ${seed}.`);

    proxy.delay(roundTripMs / 2, jitterMs, seed);
    host.faults.delayFollow(hostMs, { times: Infinity, sessionId });
    const stall = host.faults.stallFollow({ times: stalls, sessionId });
    const opens = host.received.length;
    if (disruption === 'restart()') await inPage(tab, `${view}.events.restart()`);
    else host.dropSockets();
    await poll('the stall', async () => stall.hits > 0);
    const stalled = host.received
      .slice(opens)
      .find(({ type, payload }) => type === 'open' && JSON.stringify(payload).includes(sessionId));
    await host.prompt(
      sessionId,
      host.provider.script(`Again ${seed}`, { kind: 'text', text: `After ${seed}.` }),
    );
    const ms = (await shownAt(tab, `After ${seed}.`)) - (stalled?.time ?? Number.NaN);
    await inPage(tab, `${view}.dispose()`);
    await sleep(100);
    return ms;
  }

  const times = [];
  for (const scenario of scenarios) times.push(await play(scenario));
  await Promise.all([browser.close(), proxy.close(), host.close()]);
  return times;
}

const real = await Promise.all(COMPARED.map(playAll));
const rows = [];
for (const [index, arm] of COMPARED.entries()) {
  const virtual = [];
  for (const scenario of scenarios) virtual.push(await recoveryMs(arm, scenario));
  const spread = (times: number[] = []) =>
    [0.5, 0.95, 1].map((share) => seconds(percentile(times, share))).join(' / ');
  rows.push([
    arm,
    real[index]?.filter((ms) => ms === Infinity).length ?? 0,
    spread(real[index]),
    spread(virtual),
  ]);
}
printTable(
  `${scenarios.length} stalled replacements. Times are median / p95 / worst.`,
  ['arm', 'hangs', 'in Chromium', 'in virtual time'],
  rows,
);
