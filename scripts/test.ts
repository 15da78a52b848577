import { dshBin } from '../testbed/dsh/install.ts';
import { findOrInstall, PROGRAM_NAMES } from '../testbed/programs.ts';
import { combine, runSuites, type Tally } from './lib/tally.ts';
import { build, runQuietly } from './lib/tools.ts';

const CHECKS = {
  lint: () => runQuietly('biome check --error-on-warnings'),
  types: () => runQuietly('wxt prepare && tsc --noEmit'),
  build: () => build(),
};

/** Installs ahead, so that no download counts against a test's time. A suite that lacks a program fails. */
function provideTestBed() {
  for (const provide of [dshBin, ...PROGRAM_NAMES.map((name) => () => findOrInstall(name))]) {
    try {
      provide();
    } catch (error) {
      console.error((error as Error).message);
    }
  }
}

const total: Tally = { passed: 0, failures: [] };
for (const [name, check] of Object.entries(CHECKS)) {
  const ok = await check();
  console.log(`${ok ? '✓' : '×'} ${name}`);
  if (ok) total.passed++;
  else total.failures.push(name);
}

provideTestBed();
// Side by side: the browser suites, which run one at a time, spend much of it waiting.
const lanes = await Promise.all(
  ['node', 'browser'].map((project) =>
    runSuites([...process.argv.slice(2), '--project', project]).catch((error) => ({
      passed: 0,
      failures: [`vitest: ${error}`],
    })),
  ),
);
const { passed, failures } = combine([total, combine(lanes)]);
const lines = [...failures.map((failure) => `× ${failure}`), `${passed} passed, ${failures.length} failed`];
process.stdout.write(`${lines.join('\n')}\n`, () => process.exit(failures.length ? 1 : 0));
