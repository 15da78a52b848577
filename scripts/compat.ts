import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { resolveDsh } from '../testbed/dsh/install.ts';
import { readDshVersion } from '../testbed/dsh/process.ts';
import { updateTable } from './lib/compat-table.ts';
import { ROOT } from './lib/paths.ts';
import { runSuites } from './lib/tally.ts';
import { build } from './lib/tools.ts';

const USAGE =
  'Usage: npm run compat -- <dsh launcher | version>… [--engine chrome|firefox|webkit]… [--record]';
const ENGINE_LABELS = new Map([
  ['chrome', 'Chromium'],
  ['firefox', 'Firefox'],
  ['webkit', 'WebKit'],
]);
const DOCUMENT = join(ROOT, 'docs/compatibility.md');

/** Runs the scenarios on one release in one engine, and writes its column. Returns the failures. */
async function runScenarios(bin: string, engine: string): Promise<string[]> {
  const startedAt = performance.now();
  const version = await readDshVersion(bin);
  Object.assign(process.env, { DSH_BIN: bin, COMPAT_ENGINE: engine });
  // The scenarios with no browser are the same for every engine, so they run with the first.
  const projects = engine === 'chrome' ? ['browser', 'node'] : ['browser'];
  const tallies = await Promise.all(
    projects.map((project) => runSuites(['tests/compat', '--project', project])),
  );
  const failures = tallies.flatMap((tally) => tally.failures);
  const groups = new Map<string, { passed: number; failed: number }>();
  for (const [name, results] of Map.groupBy(
    tallies.flatMap((tally) => tally.results),
    ({ group }) => group,
  )) {
    const passed = results.filter(({ isPassed }) => isPassed).length;
    groups.set(name, { passed, failed: results.length - passed });
  }
  const minutes = (performance.now() - startedAt) / 60_000;
  const run = { version, engine: ENGINE_LABELS.get(engine) ?? engine, minutes, groups };
  writeFileSync(DOCUMENT, updateTable(readFileSync(DOCUMENT, 'utf8'), run));
  return failures.map((failure) => `× ${version}, ${run.engine}: ${failure}`);
}

async function main(): Promise<string[]> {
  const { values, positionals } = parseArgs({
    options: { engine: { type: 'string', multiple: true, default: ['chrome'] }, record: { type: 'boolean' } },
    allowPositionals: true,
  });
  const engines = values.engine.map((engine) => engine.trim().toLowerCase().replace('chromium', 'chrome'));
  if (positionals.length === 0 || !engines.every((engine) => ENGINE_LABELS.has(engine)))
    throw new Error(USAGE);
  const bins = positionals.map(resolveDsh);
  if (values.record) process.env.COMPAT_RECORD = '1';
  if (!(await build())) throw new Error('The build failed.');
  const failures: string[] = [];
  for (const bin of bins) for (const engine of engines) failures.push(...(await runScenarios(bin, engine)));
  return failures;
}

const failures = await main().catch((error: Error) => [error.message]);
const lines =
  failures.length > 0 ? failures : ['Every scenario passed. The table is in docs/compatibility.md.'];
process.stdout.write(`${lines.join('\n')}\n`, () => process.exit(failures.length > 0 ? 1 : 0));
