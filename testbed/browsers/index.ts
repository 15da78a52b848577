import { BROWSERS, launchBrowser } from './browser.ts';
import type { Engine } from './tab.ts';
import { launchWebKit } from './webkit.ts';

export { BROWSERS, type BrowserName, launchBrowser, type TestBrowser } from './browser.ts';
export type { BrowserTab } from './puppeteer-tab.ts';
export type { Engine, Tab } from './tab.ts';
export { launchWebKit } from './webkit.ts';

export const ENGINES = [...BROWSERS, 'webkit'] as const;

/** For one test body in all three engines. In WebKit, `extension` means the page script alone. */
export const launchEngine = (
  name: (typeof ENGINES)[number],
  { extension }: { extension: boolean },
): Promise<Engine> =>
  name === 'webkit' ? launchWebKit({ pageScript: extension }) : launchBrowser(name, { extension });
