import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CACHE, PNPM } from '../../scripts/lib/paths.ts';
import pinned from './pinned/package.json' with { type: 'json' };

const PACKAGE = '@deepseek-ai/dsh';
const MANIFESTS = join(import.meta.dirname, 'pinned');
const VERSION = /^v?(\d+\.\d+\.\d+(?:-[\w.]+)?)$/;

/** Installs once into `directory`, with the manifests that `writeManifests` puts there. Returns the launcher. */
function install(version: string, directory: string, writeManifests: () => void, ...flags: string[]): string {
  const marker = join(directory, '.installed');
  if (!existsSync(marker)) {
    console.log(`Installing dsh ${version}…`);
    mkdirSync(directory, { recursive: true });
    writeManifests();
    const args = [PNPM, 'install', '--ignore-scripts', '--loglevel=error', ...flags];
    if (
      spawnSync(process.execPath, args, { cwd: directory, stdio: ['ignore', 'inherit', 'inherit'] })
        .status !== 0
    )
      throw new Error(
        `dsh ${version} could not be installed from npm. Give the path of its launcher instead.`,
      );
    writeFileSync(marker, '');
  }
  return join(directory, 'node_modules', PACKAGE, 'lib/bin.js');
}

function installPinned(): string {
  const lockHash = hash('sha256', readFileSync(join(MANIFESTS, 'pnpm-lock.yaml'))).slice(0, 12);
  const directory = join(CACHE, `dsh-${lockHash}`);
  const copyManifests = () => cpSync(MANIFESTS, directory, { recursive: true });
  return install(pinned.dependencies[PACKAGE], directory, copyManifests, '--frozen-lockfile');
}

function installVersion(version: string): string {
  const directory = join(CACHE, `dsh-${version}`);
  return install(version, directory, () => {
    writeFileSync(join(directory, 'package.json'), JSON.stringify({ dependencies: { [PACKAGE]: version } }));
    // dsh's caret ranges admit later Cordis releases, which crash it.
    writeFileSync(join(directory, 'pnpm-workspace.yaml'), 'resolutionMode: time-based\n');
  });
}

/** The launcher that `specifier` names: by its path, or by a version, which is installed from npm on first use. */
export function resolveDsh(specifier: string): string {
  const version = VERSION.exec(specifier.normalize('NFKC').trim().toLowerCase())?.[1];
  if (version) return version === pinned.dependencies[PACKAGE] ? installPinned() : installVersion(version);
  // npm runs a script in the project's root, and names the user's directory in INIT_CWD.
  const path = resolve(process.env.INIT_CWD ?? '', specifier.trim());
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  throw new Error(`"${specifier}" is neither a dsh version nor a launcher, such as apps/cli/lib/bin.js.`);
}

/** The dsh to run: `DSH_BIN`, or else the pinned release. */
export const dshBin = (): string => (process.env.DSH_BIN ? resolveDsh(process.env.DSH_BIN) : installPinned());
