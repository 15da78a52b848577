import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'rolldown';
import { dshBin } from '../dsh/install.ts';
import { pinnedModules } from '../stand-in/pinned.ts';
import { pageFiles } from '../stand-in/web/bundles.ts';

async function bundle(name: string) {
  const { output } = await build({
    input: join(import.meta.dirname, 'page', name),
    platform: 'browser',
    tsconfig: false,
    resolve: { modules: ['node_modules', pinnedModules()] },
    transform: { define: { 'import.meta': '{}' } },
    output: { format: 'iife' },
    write: false,
  });
  return new Script(output[0].code, { filename: name });
}

const { bundles } = await pageFiles();
const WITHOUT_UI = /connection|gateway|typert|session-controller/;

function legacyConnection() {
  const fromDsh = createRequire(realpathSync(dshBin()));
  const folder = dirname(fromDsh.resolve('@deepseek-ai/dsh-client-connection/package.json'));
  return readFileSync(join(folder, 'lib/client.js'), 'utf8');
}

/** What a simulated tab runs, compiled once. */
export const SCRIPTS = {
  head: new Script(`window = self = globalThis; Math.random = seededRandom;
    __ModuleLoader__ = { mode: 'queue', pendingQueue: [], load(entry) { this.pendingQueue.push(entry) }, create() {} }`),
  lifeline: await bundle('lifeline.ts'),
  /** dsh's real session client, on the stand-in's gateway client. */
  current: [...bundles]
    .filter(([id]) => WITHOUT_UI.test(id))
    .map(([filename, code]) => new Script(code, { filename })),
  /** The real connection plugin of the pinned dsh. */
  legacy: [new Script(legacyConnection())],
  shell: await bundle('shell.ts'),
};
