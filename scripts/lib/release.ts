import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { PACKAGE_NAME } from '../../lib/companion/names.ts';
import project from '../../package.json' with { type: 'json' };
import { writeRepository } from './git-repository.ts';
import { buildDir, COMPANION_FOLDER, ROOT } from './paths.ts';

/** With sorted names and one fixed date, the same files give the same bytes. A zip's date has no time zone. */
const DATE = '2020-01-01T00:00';

const filesIn = (folder: string) =>
  globSync('**/*', { cwd: folder }).filter((file) => statSync(join(folder, file)).isFile());

const trackedFiles = () =>
  execFileSync('git', ['ls-files', '-z'], { cwd: ROOT, encoding: 'utf8' }).split('\0').filter(Boolean);

export function readFiles(folder: string, files = filesIn(folder)): Record<string, Buffer> {
  const names = files.map((file) => file.replaceAll('\\', '/')).sort();
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
}

/** Writes a store's package from its build, or the source archive that Firefox's review asks for. */
export function writeZip(kind: 'chrome' | 'firefox' | 'sources', folder: string): string {
  const path = join(folder, `${project.name}-${project.version}-${kind}.zip`);
  const files = kind === 'sources' ? readFiles(ROOT, trackedFiles()) : readFiles(buildDir(kind));
  writeFileSync(path, zipSync(files, { level: 9, mtime: DATE }));
  return path;
}

/** The built companion as a git repository, so that an install from a git URL has no script to run. */
export function writeCompanionRepository(folder: string, files = readFiles(COMPANION_FOLDER)): string {
  const path = join(folder, `${PACKAGE_NAME}.git`);
  const message = `${PACKAGE_NAME} ${project.version}\n`;
  writeRepository(path, { branch: 'companion', message, date: new Date(`${DATE}Z`), files });
  return path;
}

/** Writes into `folder` all that a release adds to a build, and gives the paths. */
export const writePackages = (folder: string) => [
  ...(['chrome', 'firefox', 'sources'] as const).map((kind) => writeZip(kind, folder)),
  writeCompanionRepository(folder),
];
