import { build } from 'rolldown';
import { BROWSERS, launchBrowser, type TestBrowser } from '../testbed/browsers/index.ts';
import { printTable } from './support/stats.ts';
import type * as inPanel from './usage/in-panel.ts';
import { ms } from './usage/stage.ts';

declare const bench: typeof inPanel;

const { output } = await build({
  input: 'bench/usage/in-panel.ts',
  output: { format: 'iife', name: 'bench' },
  write: false,
});

/** The hub's heap and array buffers, with every roll-up loaded. Only Chromium tells. */
async function hubMemory({ browser }: TestBrowser): Promise<string> {
  const hub = browser.targets().find((target) => target.type() === 'service_worker');
  if (!hub) return 'not measured';
  const session = await hub.createCDPSession();
  await session.send('HeapProfiler.collectGarbage');
  const { totalSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
  return `${((totalSize + backingStorageSize) / 1e6).toFixed(0)} MB`;
}

const lines: string[][] = [];
for (const name of BROWSERS) {
  const browser = await launchBrowser(name, { extension: true });
  try {
    const panel = await browser.openExtensionPage('sidepanel.html#hosts');
    await panel.page.evaluate(`${output[0].code};globalThis.bench = bench; 0`);
    let stored = 0;
    for (const size of [100_000, 1_000_000]) {
      while (stored < size) stored += await panel.evaluate(() => bench.addRows());
      const { rows, slowest, coldMonth, coldWhole, scan } = await panel.evaluate(() => bench.measure());
      const scanned = `${ms(scan)} (${(scan / slowest).toFixed(0)}×)`;
      lines.push([
        name,
        rows.toLocaleString('en'),
        ms(slowest),
        scanned,
        `${ms(coldMonth)} / ${ms(coldWhole)}`,
        await hubMemory(browser),
      ]);
    }
  } finally {
    await browser.close();
  }
}
printTable(
  'Reports over two years of rows',
  ['browser', 'rows', 'slowest report', 'plain scan', 'from disk: 30 days / all', 'hub’s memory'],
  lines,
);
