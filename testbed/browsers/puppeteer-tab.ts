import { writeFile } from 'node:fs/promises';
import type { Page } from 'puppeteer-core';
import { createTab, type Tab } from './tab.ts';

export interface BrowserTab extends Tab {
  page: Page;
  /** Console errors and uncaught exceptions, oldest first. */
  errors: string[];
}

export function puppeteerTab(page: Page): BrowserTab {
  const errors: string[] = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  // A tab in the background paints no frames, and input and screenshots wait for one.
  const inFront = async (act: () => Promise<unknown>) => {
    await page.bringToFront();
    await act();
  };
  const tab = createTab({
    run: (expression) => page.evaluate(expression),
    goto: async (url) => void (await page.goto(url)),
    click: (selector) => inFront(() => page.locator(selector).click()),
    type: (selector, text) => inFront(() => page.type(selector, text)),
    screenshot: (path) => inFront(async () => writeFile(path, await page.screenshot())),
    close: () => page.close(),
  });
  return { ...tab, page, errors };
}
