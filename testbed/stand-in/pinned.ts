import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { CACHE } from '../../scripts/lib/paths.ts';

const manifest = join(import.meta.dirname, 'pinned');

/** The `node_modules` that holds dsh's published packages, installed into `.cache` on first use. */
export function pinnedModules(): string {
  const lock = hash('sha256', readFileSync(join(manifest, 'package-lock.json')));
  const home = join(CACHE, 'stand-in', lock.slice(0, 12));
  if (!existsSync(home)) install(home);
  return join(home, 'node_modules');
}

/** The path of a file in one of those packages, such as `dsh-util-values/lib/index.js`. */
export const pinnedFile = (path: string) => join(pinnedModules(), '@deepseek-ai', path);

// Test workers may get here together: each installs aside, and the first to finish wins.
function install(home: string) {
  mkdirSync(dirname(home), { recursive: true });
  const draft = realpathSync(mkdtempSync(`${home}-`));
  try {
    cpSync(manifest, draft, { recursive: true });
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--prefix', draft], {
      cwd: draft,
      stdio: 'pipe',
    });
    renameSync(draft, home);
  } catch (error) {
    if (!existsSync(home)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
