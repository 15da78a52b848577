import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { cpus } from 'node:os';
import { build } from './lib/tools.ts';

const filters = process.argv.slice(2);
const all = globSync('bench/*.bench.ts').sort();
const chosen = all.filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
if (chosen.length === 0) {
  console.error(`No benchmark matches. There are:\n${all.join('\n')}`);
  process.exit(1);
}
if (!(await build())) process.exit(1);

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const file of chosen) {
  console.log(`\n## ${file}\n`);
  // A process each, so that one benchmark's garbage and fake clocks never reach the next.
  if (spawnSync(process.execPath, [file], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
