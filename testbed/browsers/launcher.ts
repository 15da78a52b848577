import type { Browser, LaunchOptions } from 'puppeteer-core';
import { DEFAULT_URL } from '../../lib/dsh/find.ts';

export interface LaunchSettings {
  profileDir: string;
  headless: boolean;
  /** Sets `navigator.language`, as in `zh-CN`. */
  language?: string;
  /** Makes `prefers-color-scheme` dark. */
  dark?: boolean;
  /** Lets the browser reach more than loopback. */
  online?: boolean;
  /** Lets a browser that is not online reach `USERS_PORT`. */
  usersDsh?: boolean;
  /** Leaves the network unwatched, since the page's thread pays for a copy of each frame, and lets pages collect garbage. */
  forCpuTime?: boolean;
  /** More command-line flags for Chromium. */
  args?: string[];
}

export type Launcher = (settings: LaunchSettings) => Promise<{
  browser: Browser;
  /** Resolves with the origin of the extension's pages. */
  installExtension(dir: string): Promise<string>;
}>;

/** What puppeteer is told for either browser. */
export const commonOptions = ({
  profileDir,
  headless,
  online,
  forCpuTime,
}: LaunchSettings): LaunchOptions => ({
  userDataDir: profileDir,
  headless,
  // The test bed's https is self-signed.
  acceptInsecureCerts: !online,
  defaultViewport: null,
  handleSIGINT: false,
  networkEnabled: !forCpuTime,
});

/** The first-run page looks for dsh there, and a test must not reach the developer's own. */
export const USERS_PORT = DEFAULT_URL.port;

export const WINDOW = { width: 1280, height: 900 };
