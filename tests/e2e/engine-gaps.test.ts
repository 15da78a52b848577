import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { GAPS } from '../../lib/engine/gaps.ts';
import { buildDir } from '../../scripts/lib/paths.ts';
import { launchWebKit } from '../../testbed/browsers/index.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { openSession, send } from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { begunSession, consult, holdConversation, nginxServing } from '../support/doctor.ts';
import { createRemovalScript, listMissingApis } from '../support/engine.ts';
import { PILL, useEngine } from '../support/stage.ts';

let dsh: Awaited<ReturnType<typeof startDsh>>;
let session: string;
beforeAll(async () => {
  dsh = await startDsh();
  session = await begunSession(dsh);
});
afterAll(() => dsh?.close());

const useFills = () => ({
  generator: (function* () {
    yield* [1, 2, 3];
  })()
    .map((n) => n * 2)
    .toArray(),
  builtIn: new Map([[1, 'a']]).values().toArray(),
  isShared: [].values() instanceof Iterator,
  bytes: [...Uint8Array.fromBase64('AQI=')],
  host: URL.parse('http://a.test/').host,
  sum: Math.sumPrecise([1e20, 0.1, -1e20]),
  nativeText: Function.prototype.toString.call(Object).replace(/\s+/g, ' '),
});
const FILLS_WORK = {
  generator: [2, 4, 6],
  builtIn: ['a'],
  isShared: true,
  bytes: [1, 2],
  host: 'a.test',
  sum: 0.1,
  nativeText: 'function Object() { [native code] }',
};

describe('in Chromium', () => {
  const stage = useEngine('chrome');
  const without = async (gaps) => {
    const tab = await stage.newTab();
    await tab.page.evaluateOnNewDocument(createRemovalScript(gaps));
    return tab;
  };
  const flip = async (name, on) => {
    const page = await stage.engine.openExtensionPage('popup.html');
    await page.evaluate((toHub) => chrome.runtime.sendMessage({ toHub }), {
      call: 'settings.switch',
      input: { name, on },
    });
    const scripts = await page.evaluate(() => chrome.scripting.getRegisteredContentScripts());
    await page.close();
    return scripts.flatMap(({ js }) => js);
  };

  test('an engine that lacks nothing gets no large script, and keeps its own functions', async () => {
    expect(await flip('engine-gaps', true)).toEqual([]);
    const tab = await stage.newTab(loopback(dsh.port));
    await tab.waitFor(PILL);
    expect(
      await tab.evaluate(() => `${crypto.randomUUID}${AbortSignal.any}`.match(/native code/g).length),
    ).toBe(2);
  });

  test('with Lifeline off, Send fails, and the doctor names the API', async () => {
    await flip('master', false);
    onTestFinished(() => flip('master', true));
    const tab = await without(['AbortSignal.any']);
    await openSession(tab, dsh, await dsh.createSession());
    await send(tab, 'Hello');
    await tab.waitFor(() => document.body.textContent.includes('AbortSignal.any is not a function'));
    expect(await consult(stage, loopback(dsh.port))).toMatchObject({
      first: 'missing-api',
      about: 'AbortSignal.any',
    });
  });

  describe('as an old engine', () => {
    beforeAll(async () => {
      const target = await stage.engine.browser.waitForTarget((target) => target.type() === 'service_worker');
      await (await target.worker()).evaluate('delete Promise.try');
      expect(await flip('engine-gaps', true)).toEqual(['polyfills.js']);
    });

    test('with every filled API deleted, real dsh holds a conversation, and the fills work', async () => {
      const tab = await without(GAPS);
      await openSession(tab, dsh, session);
      await holdConversation(tab, dsh);
      expect(await tab.evaluate(useFills)).toEqual(FILLS_WORK);
      await tab.evaluate(() =>
        document.addEventListener('copy', ({ target }) => (window.copied = target.value)),
      );
      expect(
        await tab.evaluate(() => navigator.clipboard.writeText('two\nlines').then(() => window.copied)),
      ).toBe('two\nlines');
      expect((await consult(stage, loopback(dsh.port))).findings).toEqual([]);
      const popup = await stage.extensionPage(`popup.html?origin=${loopback(dsh.port)}`);
      await popup.waitFor(`[data-repair=engine-gaps][data-state=active][data-count="${GAPS.length}"]`);
    });

    test('a page that is not dsh is left as it is', async () => {
      const nginx = await nginxServing(
        'location / { default_type text/html; return 200 "<h1>A blog</h1>"; }',
      );
      const tab = await without(GAPS);
      await tab.goto(nginx.origin);
      expect(await listMissingApis(tab)).toEqual(GAPS);
      expect(await tab.evaluate(() => '__core-js_shared__' in window)).toBe(false);
    });
  });
});

test('in WebKit, cut down to what Safari 16.4 has, real dsh holds a conversation', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'lifeline-gaps-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const built = ['polyfills.js', 'content-scripts/page.js'].map((file) =>
    readFileSync(join(buildDir('safari'), file)),
  );
  const pageScript = join(folder, 'scripts.js');
  await writeFile(pageScript, [createRemovalScript(GAPS), ...built].join('\n'));
  const webkit = await launchWebKit({ pageScript });
  onTestFinished(() => webkit.close());

  const tab = await webkit.newTab();
  await openSession(tab, dsh, session);
  await holdConversation(tab, dsh);
  expect(await listMissingApis(tab)).toEqual([]);
  expect(await tab.evaluate(useFills)).toEqual(FILLS_WORK);
});
