import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_URL, findDsh } from '../lib/dsh/find.ts';
import { type BrowserTab, launchBrowser, type Tab, type TestBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import { resolveDsh } from '../testbed/dsh/install.ts';
import { openSession } from '../testbed/dsh/ui.ts';
import { loopback } from '../testbed/net.ts';
import { seedDemo } from './lib/demo.ts';
import { COMPANION_TARBALL, OUTPUT } from './lib/paths.ts';
import { readWhatIsActive } from './lib/report.ts';
import { parseStartOptions } from './lib/start-options.ts';
import { build } from './lib/tools.ts';

const PILL = '#dsh-lifeline >>> [data-pill]';
const FADE_IN_MS = 600;
const SCREENSHOT = join(OUTPUT, 'start.png');

const { env } = process;
const headless = process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY;
const started: { close(): Promise<void> }[] = [];
const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});

async function openDemo(tab: Tab): Promise<string> {
  console.log('Starting a demo dsh in a scratch home. Its model is scripted and needs no API key.');
  const dsh = await startDsh({ plugins: [COMPANION_TARBALL] });
  started.push(dsh);
  const demo = await seedDemo(dsh);
  await openSession(tab, dsh, demo.sessionId);
  await tab.waitFor(PILL);
  await demo.fail();
  await tab.waitFor(`${PILL} [data-failures]`);
  return loopback(dsh.port);
}

async function report(browser: TestBrowser, tab: BrowserTab, origin: string) {
  const lines = await readWhatIsActive(browser, origin);
  await tab.page.bringToFront();
  await sleep(FADE_IN_MS);
  await tab.screenshot(SCREENSHOT);
  console.log(`There is no display, so the browser ran headless. Screenshot: ${SCREENSHOT}`);
  if (lines.length === 0) {
    throw new Error(
      `Lifeline is not active on ${origin}. A host that is not loopback is enabled in the popup.`,
    );
  }
  console.log([`Lifeline on ${origin}`, ...lines].join('\n  '));
}

async function main() {
  const options = parseStartOptions(process.argv.slice(2), env.npm_config_browser === 'true');
  const url = options.url ?? DEFAULT_URL;
  if (options.dsh !== undefined) env.DSH_BIN = resolveDsh(options.dsh);
  const finding = options.dsh === undefined ? await findDsh(url) : undefined;
  const demo = !finding || finding.dsh === 'absent';
  if (finding?.dsh === 'absent') {
    const absence = `No dsh at ${url.origin}${url.pathname}: ${finding.reason}.`;
    if (options.url)
      throw new Error(`${absence}\nStart it with \`dsh web\`, or leave the address out for a demo.`);
    console.log(absence);
  }
  if (finding?.dsh === 'needs-login') {
    const advice = `The dsh at ${url.origin} wants a login: use the address with ?token= that \`dsh web\` printed.`;
    if (headless) throw new Error(advice);
    console.log(advice);
  }

  if (!(await build([options.browser]))) throw new Error('The build failed.');
  const online = !headless || !['127.0.0.1', 'localhost'].includes(url.hostname);
  const browser = await launchBrowser(options.browser, {
    extension: true,
    headless,
    online,
    usersDsh: !demo,
  });
  started.push(browser);
  const quit = new Promise((resolve) => browser.browser.once('disconnected', resolve));
  const blankPages = await browser.browser.pages();
  const tab = await browser.newTab(demo ? undefined : url.href);
  await Promise.all(blankPages.map((page) => page.close()));
  const origin = demo ? await openDemo(tab) : url.origin;

  if (headless) return report(browser, tab, origin);
  console.log(`Opened ${origin} on a scratch browser profile. Quit the browser or press Ctrl+C to stop.`);
  await quit;
}

try {
  await Promise.race([main(), interrupted]);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
await Promise.allSettled(started.map((resource) => resource.close()));
process.exit();
