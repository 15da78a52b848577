// The browser suites read `.output` meanwhile, so these tests write only to scratch folders.
import { execSync, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { buildDir, COMPANION_FOLDER, COMPANION_TARBALL, ROOT, TARGETS } from '../../scripts/lib/paths.ts';
import { readFiles, writePackages, writeZip } from '../../scripts/lib/release.ts';
import { scratchFolder, unpack } from '../support/scratch.ts';

const manifestOf = (target) => JSON.parse(readFileSync(join(buildDir(target), 'manifest.json'), 'utf8'));
const hashesIn = (folder) =>
  Object.fromEntries(Object.entries(readFiles(folder)).map(([file, bytes]) => [file, hash('sha256', bytes)]));

test('a second `npm run zip`, from the source archive in another folder and time zone, gives the same bytes', () => {
  const first = scratchFolder();
  for (const path of [...TARGETS.map(buildDir), COMPANION_FOLDER, COMPANION_TARBALL])
    cpSync(path, join(first, basename(path)), { recursive: true });
  const cwd = unpack(writePackages(first).find((path) => path.endsWith('sources.zip')));

  // A git hook's variables would name the checkout, and vitest's NODE_ENV would make it a development build.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_|^NODE_ENV$/.test(name));
  const env = { ...Object.fromEntries(inherited), TZ: 'Pacific/Chatham' };
  execSync('git init --quiet && git add --force .', { cwd, env });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  execSync('node scripts/zip.ts', { cwd, env });
  expect(hashesIn(join(cwd, '.output'))).toEqual(hashesIn(first));
});

test('the source archive has what a build needs, and nothing that git ignores', () => {
  const files = Object.keys(unzipSync(readFileSync(writeZip('sources', scratchFolder()))));
  expect(files).toEqual(
    expect.arrayContaining(['package-lock.json', 'wxt.config.ts', 'README.md', 'lib/page/start.ts']),
  );
  expect(files.filter((file) => /^(node_modules|\.cache|\.output|\.wxt)\//.test(file))).toEqual([]);
});

test('web-ext lint finds no error, and only the warnings that docs/install.md explains', () => {
  const lint = spawnSync('web-ext lint --output json --no-config-discovery --source-dir .', {
    shell: true,
    cwd: unpack(writeZip('firefox', scratchFolder())),
    env: { ...process.env, NO_UPDATE_NOTIFIER: '1' },
    encoding: 'utf8',
  });
  const { errors, warnings } = JSON.parse(lint.stdout);
  expect(errors).toEqual([]);
  const docs = readFileSync('docs/install.md', 'utf8');
  expect(warnings.filter(({ code }) => !docs.includes(code))).toEqual([]);
});

test.each(TARGETS)(
  'the %s build asks for loopback only, explains each permission, and keeps its page script small',
  (target) => {
    const manifest = manifestOf(target);
    const read = (file) => readFileSync(join(buildDir(target), file));
    expect(manifest.manifest_version).toBe(3);
    expect(manifest.host_permissions).toEqual(['*://localhost/*', '*://127.0.0.1/*', '*://[::1]/*']);
    const privacy = readFileSync('docs/privacy.md', 'utf8');
    expect(manifest.permissions.filter((permission) => !privacy.includes(`\`${permission}\``))).toEqual([]);
    for (const file of ['popup.html', 'sidepanel.html', 'LICENSE.txt', 'THIRD-PARTY-NOTICES.txt'])
      expect(read(file).length).toBeGreaterThan(0);
    expect(manifest.content_scripts.flatMap(({ js }) => js).sort()).toEqual([
      'bridge.js',
      'content-scripts/page.js',
    ]);
    expect(read('content-scripts/page.js').length).toBeLessThanOrEqual(60_000);
  },
);

test('the Safari manifest has nothing that Safari lacks', () => {
  const manifest = manifestOf('safari');
  expect(manifest.background).toEqual({ scripts: ['background.js'], persistent: false });
  expect([manifest.side_panel, manifest.sidebar_action]).toEqual([undefined, undefined]);
  expect(
    manifest.permissions.filter((permission) => ['sidePanel', 'notifications'].includes(permission)),
  ).toEqual([]);
});
