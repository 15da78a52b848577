import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildDir } from '../scripts/lib/paths.ts';
import { type BrowserTab, launchBrowser } from '../testbed/browsers/index.ts';
import { openSession } from '../testbed/dsh/ui.ts';
import { loopback } from '../testbed/net.ts';
import { poll } from '../testbed/poll.ts';
import { startStandIn } from '../testbed/stand-in/index.ts';
import { median, printTable } from './support/stats.ts';

const SIZES = [10, 3000];
const ROUNDS = 7;
const FAILING_ONE_IN = 50;
/** A user is never quicker, and the last round's work is over by then. */
const PAUSE_MS = 250;
const SIDE_PANEL = { width: 360, height: 800 };

/** Runs in the page: milliseconds from clicking `press`, or from the start of the load, until `shown` is painted. */
async function timeUntil(shown: string, press?: string) {
  const find = (selector: string) =>
    [document, ...[...document.querySelectorAll('[id^=dsh-lifeline]')].map((host) => host.shadowRoot)]
      .map((root) => root?.querySelector<HTMLElement>(selector))
      .find(Boolean);
  const start = press ? performance.now() : 0;
  if (press) find(press)?.click();
  do await new Promise(requestAnimationFrame);
  while (!find(shown));
  // A frame's layout and paint come after its callbacks.
  await scheduler.postTask(() => {}, { priority: 'user-blocking' });
  return performance.now() - start;
}

/** Gives the way to load `view` afresh, and to time that. */
async function loader(view: BrowserTab, shown: string) {
  await view.page.setViewport(SIDE_PANEL);
  await view.page.evaluateOnNewDocument(`window.shownAt = (${timeUntil})(${JSON.stringify(shown)})`);
  return async () => {
    await view.page.reload();
    return view.evaluate(() => Reflect.get(window, 'shownAt') as Promise<number>);
  };
}

/** The build, with a page that has one line of script: what no extension page can beat. */
async function buildWithEmptyPage() {
  const dir = await mkdtemp(join(tmpdir(), 'lifeline-surfaces-'));
  await cp(buildDir('chrome'), dir, { recursive: true });
  await writeFile(join(dir, 'empty.html'), '<!doctype html><script type="module" src="empty.js"></script>');
  await writeFile(join(dir, 'empty.js'), `document.body.innerHTML = '<p>Empty</p>';`);
  return dir;
}

const timeExport = () =>
  new Promise<number>((resolve) => {
    const start = performance.now();
    HTMLAnchorElement.prototype.click = () => resolve(performance.now() - start);
    document.querySelector<HTMLElement>('[data-export=csv]')?.click();
  });

async function measure(sessions: number, extension: string) {
  const host = await startStandIn({ checkResults: false, heartbeatMs: 30_000 });
  host.provider.script('Fail', { kind: 'status', status: 402 });
  let sessionId = '';
  for (let index = 0; index < sessions; index++) {
    sessionId = await host.createSession(`Session ${index}`);
    await host.prompt(sessionId, index % FAILING_ONE_IN === 5 || index === sessions - 2 ? 'Fail' : 'Hello');
    await host.idle(sessionId);
  }
  const browser = await launchBrowser('chrome', { extension });
  const usage = await browser.openExtensionPage('sidepanel.html#usage');
  const tab = await browser.newTab();
  await openSession(tab, host, sessionId);
  const counted = () =>
    usage.evaluate(() => document.querySelector('[data-figure=requests]')?.textContent.replace(',', ''));
  await poll('the ledger', async () => (await counted()) === String(sessions), 180_000);
  await usage.close();
  await sleep(1000);

  const times = new Map<string, string>();
  const time = async (name: string, view: BrowserTab, run: () => Promise<number>) => {
    await view.page.bringToFront();
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(PAUSE_MS);
      samples.push(await run());
    }
    times.set(name, `${median(samples).toFixed(0)} ms (${samples[0]?.toFixed(0)})`);
  };
  const clicker = (view: BrowserTab, press: string, shown: string, undo: string) => async () => {
    const ms = await view.evaluate(timeUntil, shown, press);
    await view.evaluate(timeUntil, 'body', undo);
    return ms;
  };
  await time('in-page panel, Requests', tab, clicker(tab, '[data-pill]', '[data-card]', '[data-pill]'));
  await tab.evaluate(timeUntil, '[data-card]', '[data-pill]');
  await time('in-page panel, Usage', tab, clicker(tab, '#tab-usage', '[data-tokens]', '#tab-requests'));
  await time('doctor, to its verdict', tab, clicker(tab, '#tab-doctor', '[data-verdict]', '#tab-requests'));
  await tab.evaluate(timeUntil, 'body', '[data-pill]');

  const empty = await browser.openExtensionPage('empty.html');
  await time('an empty extension page', empty, await loader(empty, 'p'));
  await empty.close();

  const popup = await browser.openExtensionPage(`popup.html?origin=${loopback(host.port)}`);
  const loadPopup = await loader(popup, '[data-link]');
  await time('popup', popup, loadPopup);
  // Chromium stops the hub after 30 idle seconds.
  await time('popup, with the hub stopped', popup, async () => {
    const worker = await browser.browser.waitForTarget((target) => target.type() === 'service_worker');
    await (await worker.worker())?.close();
    await sleep(PAUSE_MS);
    return loadPopup();
  });
  await popup.close();

  // The side panel always opens on Requests, and Usage is a click away.
  const side = await browser.openExtensionPage('sidepanel.html');
  const loadSide = await loader(side, '[data-card]');
  await time('side panel, Requests', side, loadSide);
  await time('side panel, Usage', side, async () => {
    await loadSide();
    await sleep(PAUSE_MS);
    return side.evaluate(timeUntil, '[data-tokens]', '#tab-usage');
  });
  await time('Export CSV', side, () => side.evaluate(timeExport));
  await Promise.all([browser.close(), host.close()]);
  return times;
}

const extension = await buildWithEmptyPage();
const results: Map<string, string>[] = [];
for (const size of SIZES) results.push(await measure(size, extension));
await rm(extension, { recursive: true });
printTable(
  `From the click, or the start of the page's load, to its painted content. Medians of ${ROUNDS} and, in brackets, the first time. In Chromium on the stand-in.`,
  ['surface', ...SIZES.map((size) => `${size} sessions`)],
  [...(results[0]?.keys() ?? [])].map((name) => [name, ...results.map((times) => times.get(name) ?? '')]),
);
