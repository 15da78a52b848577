import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths.ts';

/** Build tools that leave something of their own in the packages: wxt its wrappers, pi-ai its prices. */
const FROM_BUILD_TOOLS = ['wxt', '@earendil-works/pi-ai'];

const read = (...path: string[]) => readFileSync(join(ROOT, ...path), 'utf8');
const manifestOf = (...path: string[]) => JSON.parse(read(...path, 'package.json'));

function withDependencies(manifest: { dependencies?: object }): string[] {
  return Object.keys(manifest.dependencies ?? {}).flatMap((name) => [
    name,
    ...withDependencies(manifestOf('node_modules', name)),
  ]);
}

function noticeOf(name: string): string {
  const { version, license, author } = manifestOf('node_modules', name);
  const [file] = globSync('[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*', { cwd: join(ROOT, 'node_modules', name) });
  const text = file
    ? read('node_modules', name, file)
    : `By ${author?.name ?? author ?? 'its contributors'}, under the ${license} licence.`;
  return `${name} ${version} (${license})\nhttps://www.npmjs.com/package/${name}\n\n${text.trim()}\n`;
}

/** The legal files that go into every package, by name. */
export function legalFiles(): Record<string, string> {
  const names = [...new Set([...withDependencies(manifestOf()), ...FROM_BUILD_TOOLS])].sort();
  return {
    'LICENSE.txt': read('LICENSE'),
    'THIRD-PARTY-NOTICES.txt': names.map(noticeOf).join(`\n${'-'.repeat(80)}\n\n`),
  };
}
