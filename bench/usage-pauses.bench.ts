import { setTimeout as sleep } from 'node:timers/promises';
import { BROWSERS, launchBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import { openSession } from '../testbed/dsh/ui.ts';
import type { TestHost } from '../testbed/host.ts';
import { poll } from '../testbed/poll.ts';
import { startStandIn } from '../testbed/stand-in/index.ts';
import { callHub } from '../tests/support/hub.ts';
import { median, printTable } from './support/stats.ts';
import { converse, longestPause, ms } from './usage/stage.ts';

async function historyOn(host: TestHost, name: string, fill: (sessionId: string) => unknown) {
  const [big, small] = [await host.createSession('Big'), await host.createSession('Small')];
  await Promise.all([fill(big), converse(host, small, 'Short.')]);
  let renames = 0;
  /** A new title is the least that prompts a read. */
  const prompt = () => {
    const request = { sessionId: big, title: `Big ${++renames}` };
    return host.wire === 'legacy'
      ? host.call('session.rename', request)
      : host.call('session/rename', { request });
  };
  return { host, name, big, small, prompt };
}

const [dsh, standIn] = await Promise.all([startDsh(), startStandIn({ checkResults: false })]);
const lines: string[][] = [];
try {
  const histories = [
    await historyOn(standIn, '18 MB, 10,000 events (stand-in)', (id) =>
      standIn.seedHistory(id, { events: 10_000, bytes: 18e6 }),
    ),
    await historyOn(dsh, 'one reply of 30,000 deltas (real dsh)', (id) =>
      converse(dsh, id, 'word '.repeat(30_000)),
    ),
  ];
  for (const browserName of BROWSERS) {
    const browser = await launchBrowser(browserName, { extension: true });
    try {
      const [panel, tab] = [await browser.openExtensionPage('sidepanel.html#hosts'), await browser.newTab()];
      for (const { host, name, big, small, prompt } of histories) {
        const report = () => callHub(panel, 'usage.report', { from: 0, to: 4e12, by: 'sessionId' });
        const untilRead = () => poll('the read', async () => JSON.stringify(await report()).includes(big));
        await openSession(tab, host, small);
        await untilRead();
        const pauses: number[] = [];
        for (let run = 0; run < 3; run++) {
          await sleep(1200);
          await callHub(panel, 'usage.delete');
          pauses.push(await longestPause(tab, () => prompt().then(untilRead)));
        }
        lines.push([browserName, name, ms(median(pauses)), ms(Math.max(...pauses))]);
      }
    } finally {
      await browser.close();
    }
  }
} finally {
  await Promise.all([dsh.close(), standIn.close()]);
}
printTable(
  'The longest pause of dsh’s page while one history is read',
  ['browser', 'history', 'median of 3', 'worst'],
  lines,
);
