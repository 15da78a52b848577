import { launchBrowser } from '../testbed/browsers/index.ts';
import { startDsh } from '../testbed/dsh/index.ts';
import { loopback } from '../testbed/net.ts';
import { startProxy } from '../testbed/proxy.ts';

const RUNS = 10;

/** From the click in the popup until the verdict is on screen. */
const timeOneRun = () =>
  new Promise<{ ms: number; verdict?: string }>((resolve) => {
    const start = performance.now();
    new MutationObserver((_changes, observer) => {
      const verdict = document.querySelector<HTMLElement>('[data-verdict]')?.dataset.verdict;
      if (!verdict) return;
      observer.disconnect();
      resolve({ ms: performance.now() - start, verdict });
    }).observe(document.body, { subtree: true, attributes: true, childList: true });
    document.querySelector<HTMLElement>('[data-doctor]')?.click();
  });

const dsh = await startDsh();
const browser = await launchBrowser('chrome', { extension: true });
console.log('| Round trip added | Median | Slowest |\n| --- | --- | --- |');
try {
  for (const roundTripMs of [0, 300]) {
    const proxy = await startProxy(dsh.port);
    const origin = loopback(proxy.port);
    const tab = await browser.newTab(origin);
    await tab.waitFor('#dsh-lifeline >>> [data-link=live]');
    proxy.delay(roundTripMs / 2);
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const popup = await browser.openExtensionPage(`popup.html?origin=${origin}`);
      await popup.waitFor('[data-doctor]');
      const { ms, verdict } = await popup.evaluate(timeOneRun);
      if (verdict !== 'ready') throw new Error(`A healthy host was called ${verdict}.`);
      times.push(Math.round(ms));
      await popup.close();
    }
    times.sort((a, b) => a - b);
    console.log(`| ${roundTripMs} ms | ${times[RUNS / 2]} ms | ${times.at(-1)} ms |`);
    await tab.close();
    await proxy.close();
  }
} finally {
  await browser.close();
  await dsh.close();
}
