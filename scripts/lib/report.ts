import type { TestBrowser } from '../../testbed/browsers/index.ts';

/** What the extension's own popup says about the open tab of `origin`, as lines of text. */
export async function readWhatIsActive(browser: TestBrowser, origin: string): Promise<string[]> {
  const popup = await browser.openExtensionPage(`popup.html?origin=${encodeURIComponent(origin)}`);
  // A link that never goes live is reported as it stands.
  await popup.waitFor('[data-link=live]', { timeout: 15_000 }).catch(() => {});
  const lines = await popup.evaluate(() =>
    [...document.querySelectorAll<HTMLElement>('[data-link], [data-repair]')].map(({ dataset }) =>
      dataset.link ? `link: ${dataset.link}` : `${dataset.repair}: ${dataset.state}`,
    ),
  );
  await popup.close();
  return lines;
}
