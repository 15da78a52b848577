import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { copyFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build as rolldown } from 'rolldown';
import { type InlineConfig, mergeConfig, type Rolldown, build as vite } from 'vite';
import { ASSETS, HEAD_SCRIPT } from '../../companion/page/assets.ts';
import { HEARTBEAT_ROW } from '../../companion/repairs/heartbeat.ts';
import { PACKAGE_NAME } from '../../lib/companion/names.ts';
import project from '../../package.json' with { type: 'json' };
import wxtConfig from '../../wxt.config.ts';
import { legalFiles } from './legal.ts';
import { buildDir, COMPANION_FOLDER, COMPANION_TARBALL, PNPM, ROOT, type TARGETS } from './paths.ts';

const MANIFEST = {
  name: PACKAGE_NAME,
  version: project.version,
  description: 'The dsh plugin of Lifeline for DSH: holds failed model requests, and paces them.',
  license: project.license,
  type: 'module',
  main: 'index.js',
  dsh: { bundle: { patch: './cordis.patch.yml' } },
};
const PATCH = [{ insert: [{ id: 'lifeline-companion', name: PACKAGE_NAME }] }, HEARTBEAT_ROW];

/** One script for the page, built as the extension's are. */
async function bundleForPage(entry: string): Promise<string> {
  const shared = (wxtConfig.vite as () => InlineConfig)();
  const own: InlineConfig = {
    root: ROOT,
    configFile: false,
    publicDir: false,
    logLevel: 'error',
    define: { 'process.env.NODE_ENV': '"production"' },
    build: { write: false, lib: { entry, formats: ['iife'], name: 'lifeline' } },
  };
  const [result] = (await vite(mergeConfig(shared, own))) as [Rolldown.RolldownOutput];
  return result.output[0].code;
}

/** Packs the plugin, with the page script of the extension that was built for `target`. */
export async function packCompanion(target: (typeof TARGETS)[number] = 'chrome'): Promise<void> {
  const built = (path: string) => readFile(join(buildDir(target), path), 'utf8');
  const [pageScript, polyfills, head, panel] = await Promise.all([
    built('content-scripts/page.js'),
    built('polyfills.js'),
    bundleForPage('companion/page/head.ts'),
    bundleForPage('companion/page/panel.ts'),
  ]);
  const buildHash = hash('sha256', panel + polyfills).slice(0, 12);
  const headScript = `((runPageScript,buildHash)=>{${head}\n})(()=>{${pageScript}\n},"${buildHash}")`;
  const files = {
    ...legalFiles(),
    'package.json': JSON.stringify(MANIFEST, null, 2),
    // JSON is YAML too.
    'cordis.patch.yml': JSON.stringify(PATCH, null, 2),
    // These would end the <script> element, or change how it is read. They occur only in strings.
    [HEAD_SCRIPT]: headScript.replace(/<(?=\/script|!--)/gi, '\\x3C'),
    [ASSETS.panel]: panel,
    [ASSETS.polyfills]: polyfills,
  };

  await rm(COMPANION_FOLDER, { recursive: true, force: true });
  await mkdir(join(COMPANION_FOLDER, dirname(HEAD_SCRIPT)), { recursive: true });
  for (const [path, text] of Object.entries(files)) await writeFile(join(COMPANION_FOLDER, path), text);
  await copyFile(join(ROOT, 'docs/companion.md'), join(COMPANION_FOLDER, 'README.md'));
  // Not minified: dsh reads the names of a method's arguments from its source.
  await rolldown({
    input: join(ROOT, 'companion/index.ts'),
    platform: 'node',
    output: { dir: COMPANION_FOLDER, chunkFileNames: '[name].js' },
  });
  execFileSync(process.execPath, [PNPM, 'pack', '--out', COMPANION_TARBALL], { cwd: COMPANION_FOLDER });
}
