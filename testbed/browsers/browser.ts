import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Browser } from 'puppeteer-core';
import { buildDir } from '../../scripts/lib/paths.ts';
import { launchChrome } from './chrome.ts';
import { launchFirefox } from './firefox.ts';
import type { LaunchSettings } from './launcher.ts';
import { type BrowserTab, puppeteerTab } from './puppeteer-tab.ts';
import type { Engine } from './tab.ts';

const LAUNCHERS = { chrome: launchChrome, firefox: launchFirefox };

export type BrowserName = keyof typeof LAUNCHERS;
export const BROWSERS = Object.keys(LAUNCHERS) as BrowserName[];

export interface BrowserOptions extends Partial<LaunchSettings> {
  /** `true` for this checkout's build, or the folder of another. */
  extension: boolean | string;
}

export interface TestBrowser extends Engine<BrowserTab> {
  /** A new object after each `restart`. */
  readonly browser: Browser;
  /** Opens a page such as `popup.html?origin=…` in a tab. */
  openExtensionPage(path: string): Promise<BrowserTab>;
  /** Quits and starts again on the same profile, with no tab open. The extension keeps its storage. */
  restart(): Promise<void>;
}

/** Real Chromium or Firefox, by default headless, confined to loopback and on a scratch profile. */
export async function launchBrowser(
  name: BrowserName,
  { extension, ...options }: BrowserOptions,
): Promise<TestBrowser> {
  const profileDir = options.profileDir ?? (await mkdtemp(join(tmpdir(), `lifeline-${name}-`)));
  const extensionDir = extension === true ? buildDir(name) : extension && resolve(extension);
  const removeScratchProfile = async () => {
    if (!options.profileDir) await rm(profileDir, { recursive: true, force: true, maxRetries: 3 });
  };

  async function launch() {
    let browser: Browser | undefined;
    try {
      const launched = await LAUNCHERS[name]({ ...options, headless: options.headless ?? true, profileDir });
      browser = launched.browser;
      return { browser, extensionOrigin: extensionDir && (await launched.installExtension(extensionDir)) };
    } catch (error) {
      await browser?.close();
      await removeScratchProfile();
      throw error;
    }
  }

  let running = await launch();

  async function newTab(url?: string) {
    const tab = puppeteerTab(await running.browser.newPage());
    if (url) await tab.goto(url);
    return tab;
  }

  return {
    get browser() {
      return running.browser;
    },
    newTab,
    async openExtensionPage(path) {
      if (!running.extensionOrigin) throw new Error('This browser was launched without an extension.');
      const tab = await newTab();
      // Firefox never reports this navigation as done, so the page itself is asked.
      const navigation = tab.goto(`${running.extensionOrigin}/${path}`);
      await (name === 'firefox' ? void navigation.catch(() => {}) : navigation);
      await tab.waitFor(
        () => location.protocol.endsWith('-extension:') && document.readyState === 'complete',
      );
      return tab;
    },
    async restart() {
      await running.browser.close();
      running = await launch();
    },
    async close() {
      await running.browser.close();
      await removeScratchProfile();
    },
  };
}
