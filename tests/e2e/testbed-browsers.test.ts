import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { BROWSERS, ENGINES, launchBrowser, launchWebKit } from '../../testbed/browsers/index.ts';
import { listen, loopback, REMOTE_NAME } from '../../testbed/net.ts';

const extension = mkdtempSync(join(tmpdir(), 'lifeline-probe-'));
const files = {
  'manifest.json': JSON.stringify({
    manifest_version: 3,
    name: 'Probe',
    version: '1',
    permissions: ['storage'],
    content_scripts: [
      { matches: ['http://127.0.0.1/*'], js: ['page.js'], world: 'MAIN', run_at: 'document_start' },
    ],
    browser_specific_settings: { gecko: { id: 'lifeline@dsh-lifeline.invalid' } },
  }),
  'page.js': 'window.injected = true;',
  'popup.html': '<!doctype html><button>Press</button>',
};
for (const [name, text] of Object.entries(files)) writeFileSync(join(extension, name), text);

const PAGE = `<!doctype html><head><script>window.injectedFirst = window.injected</script></head><div id="host"></div>
<script>host.attachShadow({ mode: 'open' }).innerHTML = '<button onclick="window.trusted = event.isTrusted">Press</button>';
console.error('logged'); throw new Error('thrown')</script>`;
const server = createServer((_, response) =>
  response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE),
);
const port = await listen(server);

afterAll(() => {
  server.close();
  rmSync(extension, { recursive: true });
});

test.each(ENGINES)('%s runs the page script first, and drives each tab apart', async (name) => {
  const engine = await (name === 'webkit'
    ? launchWebKit({ pageScript: join(extension, 'page.js') })
    : launchBrowser(name, { extension }));
  onTestFinished(() => engine.close());
  const local = await engine.newTab(loopback(port));
  const remote = await engine.newTab(`http://${REMOTE_NAME}:${port}`);

  await local.click('#host >>> button');

  expect(await local.evaluate(() => [location.origin, window.injectedFirst, window.trusted])).toEqual([
    loopback(port),
    true,
    true,
  ]);
  await local.close();
  expect(await remote.evaluate(async () => [location.hostname, isSecureContext])).toEqual([
    REMOTE_NAME,
    false,
  ]);
  await expect(remote.waitFor('#host >>> input', { timeout: 100 })).rejects.toThrow('#host >>> input');
});

test.each(BROWSERS)('%s collects errors, and keeps extension storage over a restart', async (name) => {
  const browser = await launchBrowser(name, { extension, language: 'zh-CN', dark: true });
  onTestFinished(() => browser.close());
  const tab = await browser.newTab(loopback(port));
  await expect.poll(() => tab.errors).toEqual(['logged', expect.stringContaining('thrown')]);

  const before = await browser.openExtensionPage('popup.html?origin=x');
  await before.click('button');
  expect(
    await before.evaluate(() => [
      location.search,
      navigator.language,
      matchMedia('(prefers-color-scheme: dark)').matches,
    ]),
  ).toEqual(['?origin=x', 'zh-CN', true]);
  await before.evaluate(async () => {
    await chrome.storage.local.set({ kept: 1 });
    await chrome.storage.session.set({ lost: 1 });
    await new Promise((resolve) => indexedDB.open('kept').addEventListener('success', resolve));
  });

  await browser.restart();

  const after = await browser.openExtensionPage('popup.html');
  expect(
    await after.evaluate(() =>
      Promise.all([chrome.storage.local.get(), chrome.storage.session.get(), indexedDB.databases()]),
    ),
  ).toEqual([{ kept: 1 }, {}, [{ name: 'kept', version: 1 }]]);
});
