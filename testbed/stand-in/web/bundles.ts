import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'rolldown';
import { pinnedFile, pinnedModules } from '../pinned.ts';

export const BOOTSTRAP_ID = '@deepseek-ai/dsh-client-modules';
export const SESSION_CONTROLLER_ID = '@deepseek-ai/dsh-api-session-controller';

/** The stand-in's own code, under the ids of the dsh packages whose part it plays. */
const OWN_BUNDLES = {
  [BOOTSTRAP_ID]: 'modules.ts',
  '@deepseek-ai/dsh-typert-registry': 'typert-plugin.ts',
  '@deepseek-ai/dsh-client-connection': 'connection-plugin.ts',
  '@deepseek-ai/dsh-api-gateway': 'gateway-plugin.ts',
  '@deepseek-ai/dsh-client-ui-chat': 'ui-plugin.ts',
};

export interface PageFiles {
  shell: string;
  style: string;
  /** Each registers one package with the module loader. */
  bundles: Map<string, string>;
}

const pageFile = (name: string) => join(import.meta.dirname, '../page', name);

async function bundle(name: string, format: 'cjs' | 'esm') {
  const { output } = await build({
    input: pageFile(name),
    platform: 'browser',
    tsconfig: false,
    resolve: { modules: [pinnedModules()] },
    output: { format },
    write: false,
  });
  return output[0].code;
}

const registration = (id: string, code: string) => `window.__ModuleLoader__.load({
id: ${JSON.stringify(id)},
factory: (require) => {
var exports = {};
${code}
return exports;
}
});`;

async function buildPage(): Promise<PageFiles> {
  const bundles = new Map<string, string>();
  for (const [id, name] of Object.entries(OWN_BUNDLES)) {
    bundles.set(id, registration(id, await bundle(name, 'cjs')));
  }
  bundles.set(
    SESSION_CONTROLLER_ID,
    await readFile(pinnedFile('dsh-api-session-controller/lib/client.js'), 'utf8'),
  );
  const style = await readFile(pageFile('style.css'), 'utf8');
  return { shell: await bundle('shell.ts', 'esm'), style, bundles };
}

let built: Promise<PageFiles> | undefined;

/** The page's files, built once in each process. */
export function pageFiles() {
  built ??= buildPage();
  return built;
}
