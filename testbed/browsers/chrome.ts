import puppeteer from 'puppeteer-core';
import { REMOTE_NAME } from '../net.ts';
import { findOrInstall } from '../programs.ts';
import { commonOptions, type Launcher, USERS_PORT, WINDOW } from './launcher.ts';

const LOOPBACK_ONLY = [
  ...['127.0.0.1', REMOTE_NAME].map((name) => `MAP ${name} 127.0.0.1`),
  'MAP * ~NOTFOUND',
  'EXCLUDE localhost',
];
const NOT_USERS_DSH = `MAP 127.0.0.1:${USERS_PORT} ~NOTFOUND`;

export const launchChrome: Launcher = async (settings) => {
  const { language, dark, online, usersDsh, forCpuTime, args = [] } = settings;
  const rules = usersDsh ? LOOPBACK_ONLY : [NOT_USERS_DSH, ...LOOPBACK_ONLY];
  const browser = await puppeteer.launch({
    ...commonOptions(settings),
    executablePath: findOrInstall('chrome'),
    pipe: true,
    enableExtensions: true,
    env: { ...process.env, ...(language && { LANGUAGE: language.replace('-', '_') }) },
    args: [
      '--disable-component-update',
      '--disable-quic',
      ...args,
      `--window-size=${WINDOW.width},${WINDOW.height}`,
      ...(language ? [`--lang=${language}`, `--accept-lang=${language}`] : []),
      ...(forCpuTime ? ['--js-flags=--expose-gc'] : []),
      ...(dark ? ['--force-dark-mode'] : []),
      ...(online ? [] : [`--host-resolver-rules=${rules.join()}`]),
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
  });
  return {
    browser,
    installExtension: async (dir) => `chrome-extension://${(await browser.installExtension(dir)).id}`,
  };
};
