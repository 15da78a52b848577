import { statSync } from 'node:fs';
import { join } from 'node:path';
import { buildDir } from '../scripts/lib/paths.ts';
import { BROWSERS, type BrowserName, launchBrowser } from '../testbed/browsers/index.ts';
import type { Arm, Measure } from './page-cost/measure.ts';
import { MEASURES } from './page-cost/measures.ts';
import { PAGE_SCRIPT, timeOnOtherPages } from './page-cost/other-pages.ts';
import { excess, median, printTable } from './support/stats.ts';

/** One browser process can be a few per cent slower than the next for as long as it lives. */
const STARTS = 8;

/** `node bench/page-cost.bench.ts firefox streaming` runs only what it names. */
function chosen<Name extends string>(all: readonly Name[]): readonly Name[] {
  const named = all.filter((name) => process.argv.includes(name));
  return named.length > 0 ? named : all;
}

async function compare(name: BrowserName, { label, rounds, forCpuTime, start }: Measure) {
  const stage = await start();
  const stock: number[] = [];
  const ours: number[] = [];
  const launch = async (extension: boolean, times: number[]): Promise<Arm & { times: number[] }> => {
    // Stock dsh keeps its connections in Chromium's back-forward cache, and the sixth load would hang.
    const browser = await launchBrowser(name, {
      extension,
      forCpuTime,
      args: ['--disable-back-forward-cache'],
    });
    const arm = { browser, extension, times };
    await stage.visit(arm);
    return arm;
  };
  for (let starts = 0; starts < STARTS; starts++) {
    const arms = [await launch(false, stock), await launch(true, ours)];
    for (let round = 0; round < rounds; round++) {
      // In alternating order, so that the machine's drift falls on both alike.
      arms.reverse();
      for (const [index, ms] of (await stage.round(arms)).entries()) arms[index]?.times.push(ms);
    }
    await Promise.all(arms.map(({ browser }) => browser.close()));
  }
  await stage.close();
  return [
    label,
    ours.length,
    ...[stock, ours].map((times) => `${median(times).toFixed(0)} ms`),
    excess(stock, ours),
  ];
}

const parts = chosen(['other-pages', ...Object.keys(MEASURES)]);
for (const name of chosen(BROWSERS)) {
  if (parts.includes('other-pages')) {
    const { running, loading } = await timeOnOtherPages(name);
    const times = [running, loading].map((ms) => `${ms.toFixed(2)} ms`);
    printTable(`${name}: a page that is not dsh`, ['page script runs', 'browser loads it'], [times]);
  }
  const rows = [];
  for (const measure of parts.flatMap((part) => MEASURES[part] ?? []))
    rows.push(await compare(name, measure));
  printTable(`${name}: medians`, ['measure', 'pairs', 'without', 'with', 'more (95 % interval)'], rows);
}

const kB = (file: string) => `${(statSync(join(buildDir('chrome'), file)).size / 1000).toFixed(1)} kB`;
console.log(
  `Parsed on every page of an enabled host: ${kB(PAGE_SCRIPT)} page script, ${kB('bridge.js')} loader.\n`,
);
