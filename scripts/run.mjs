// Runs scripts/<task>.ts on a fresh clone. Plain JavaScript, so that a Node that is too old can say so.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = dirname(dirname(fileURLToPath(import.meta.url)));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function provideDependencies() {
  const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // npm writes its own copy of the lockfile last, so an install that was cut short is stale too.
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  console.log('Installing dependencies…');
  const install = spawnSync('npm install --include=dev --no-save --no-audit --no-fund --loglevel=error', {
    cwd: root,
    shell: true,
    stdio: 'inherit',
  });
  if (install.status !== 0) fail('`npm install` failed.');
}

const needed = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).engines.node.replace('>=', '');
if (Number.parseInt(process.versions.node, 10) < Number(needed))
  fail(`Lifeline needs Node ${needed} or later (https://nodejs.org). This is ${process.versions.node}.`);

const [task, ...args] = process.argv.slice(2);
const script = join(root, 'scripts', `${task}.ts`);
if (!existsSync(script))
  fail('Usage: node scripts/run.mjs bench|build|compat|start|stress|test|zip [arguments]');

process.env.PATH = [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter);
provideDependencies();

const child = spawn(process.execPath, [script, ...args], { cwd: root, stdio: 'inherit' });
// Stay until the task has cleaned up.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));
