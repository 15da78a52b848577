import { spawnSync } from 'node:child_process';
import { build } from './lib/tools.ts';

/** The long form of tests that `npm test` runs briefly. `npm run stress -- 5` soaks for five minutes. */
const minutes = Number(process.argv[2] ?? 30);
if (!(minutes > 0)) {
  console.error('Usage: npm run stress [-- minutes]');
  process.exit(1);
}
if (!(await build())) process.exit(1);

const env = {
  ...process.env,
  FUZZ_RUNS: '100000',
  SOAK_SECONDS: String(60 * minutes),
  NODE_OPTIONS: '--max-old-space-size=1024',
};
const command =
  'vitest run --reporter=verbose --testTimeout=300000 tests/fuzz tests/e2e/soak tests/e2e/poser';
process.exit(spawnSync(command, { shell: true, env, stdio: 'inherit' }).status ?? 1);
