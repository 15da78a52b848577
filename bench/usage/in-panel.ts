/** Bundled, and run in the side panel. */
import browser from 'webextension-polyfill';
import { createHubClient } from '../../lib/hub/client.ts';
import { keysAfter } from '../../lib/hub/usage/store.ts';
import { blockKeyOf, openDatabase } from '../../lib/store/usage.ts';
import { lastDays, type Range } from '../../lib/usage/days.ts';
import { defaultPreferences } from '../../lib/usage/preferences.ts';
import { pricerFor } from '../../lib/usage/prices.ts';
import { SPLITS, type Split } from '../../lib/usage/report.ts';
import { type Row, type SessionRows, tokensIn } from '../../lib/usage/row.ts';
import { totalsOf } from '../../lib/usage/session-report.ts';
import { median } from '../support/stats.ts';

const DAYS = 730;
const ROUTES = [
  { provider: 'deepseek-official', model: 'deepseek-v4-flash' },
  { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
  { provider: 'google', model: 'gemini-2.5-pro' },
  { provider: 'relay', model: 'glm-5' },
] as const;

const hub = createHubClient((request) => browser.runtime.sendMessage({ toHub: request }));
const now = Date.now();
const whole = lastDays(DAYS + 1, now);
let state = 6;
function upTo(limit: number): number {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

function session(index: number, length: number): SessionRows {
  let time = now - (1 + upTo(DAYS * 12 - 1)) * 7200_000;
  const route = ROUTES[upTo(ROUTES.length)] ?? ROUTES[0];
  const rows = Array.from({ length }, (_, step): Row => {
    time += 5000 + upTo(30_000);
    const request = { id: `${index}/${step}`, time, turn: step >> 3, ...route, purpose: 'chat' as const };
    if (upTo(50) === 0) return { ...request, outcome: 'failed', durationMs: upTo(3000) };
    const tokens = { input: upTo(4000), cacheRead: 8000 + 1500 * step, output: upTo(1500) };
    return { ...request, outcome: 'ok', ...tokens, firstTokenMs: upTo(2000), durationMs: 2000 + upTo(3000) };
  });
  const info = {
    sessionId: `session-${index}`,
    title: `Session ${index}`,
    workspace: `/projects/${upTo(20)}`,
  };
  return { origin: `http://127.0.0.1:${3080 + (index % 3)}`, session: info, rows };
}

let sessions = 0;
/** Adds 10,000 rows through the hub's own import, as 100 sessions of 10 to 190 requests. */
export function addRows(): Promise<number> {
  const pairs = Array.from({ length: 50 }, () => 10 + upTo(181));
  return hub.call(
    'usage.import',
    pairs.flatMap((length) => [session(sessions++, length), session(sessions++, 200 - length)]),
  );
}

async function timed<Result>(task: () => Promise<Result>) {
  const start = performance.now();
  return { result: await task(), ms: performance.now() - start };
}

const report = (range: Range, by: Split) => timed(() => hub.call('usage.report', { ...range, by }));

async function plainScan() {
  const db = await openDatabase();
  const pricer = pricerFor(defaultPreferences('USD'));
  const sum = { tokens: 0, usd: 0 };
  for (let blocks = await db.getAll('blocks', null, 1000); blocks[0];) {
    const totals = totalsOf(
      blocks.flatMap(({ rows }) => rows),
      pricer,
    );
    sum.tokens += tokensIn(totals);
    sum.usd += totals.spent.USD;
    blocks = await db.getAll('blocks', keysAfter(blockKeyOf(blocks.at(-1) ?? blocks[0])), 1000);
  }
  return sum;
}

export async function measure() {
  const medians: number[] = [];
  for (const range of [lastDays(1, now), lastDays(30, now), whole]) {
    for (const by of SPLITS) {
      const runs: number[] = [];
      for (let run = 0; run < 5; run++) runs.push((await report(range, by)).ms);
      medians.push(median(runs));
    }
  }
  // A revision that the hub has not seen makes it read its roll-ups from disk, as after a restart.
  const unloaded = async (range: Range) => {
    await (await openDatabase()).put('meta', upTo(1e9), 'revision');
    return (await report(range, 'model')).ms;
  };
  const cold = async (range: Range) =>
    median([await unloaded(range), await unloaded(range), await unloaded(range)]);
  const [coldMonth, coldWhole] = [await cold(lastDays(30, now)), await cold(whole)];
  const { totals } = (await report(whole, 'model')).result;
  const scan = await timed(plainScan);
  if (scan.result.tokens !== tokensIn(totals) || Math.abs(scan.result.usd / totals.spent.USD - 1) > 1e-9)
    throw new Error('The scan and the report disagree.');
  return { rows: totals.requests, slowest: Math.max(...medians), coldMonth, coldWhole, scan: scan.ms };
}
