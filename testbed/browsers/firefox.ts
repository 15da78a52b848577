import puppeteer from 'puppeteer-core';
import { freePort, REMOTE_NAME } from '../net.ts';
import { findOrInstall } from '../programs.ts';
import { commonOptions, type Launcher, USERS_PORT, WINDOW } from './launcher.ts';

const ADD_ON_ID = 'lifeline@dsh-lifeline.invalid';
const ADD_ON_UUID = '5f0c1e52-7a43-4b8e-9d16-3c2a8e6b7f01';

const ADD_ON_PREFS = {
  'extensions.webextensions.uuids': JSON.stringify({ [ADD_ON_ID]: ADD_ON_UUID }),
  // A temporary add-on is uninstalled at each shutdown, and its data would go with it.
  'extensions.webextensions.keepStorageOnUninstall': true,
  'extensions.webextensions.keepUuidOnUninstall': true,
};

const QUIET_PREFS = {
  'app.normandy.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
};

/** Sends all but loopback to a proxy that is not there. */
const loopbackOnlyPrefs = (closedPort: number) => ({
  'network.dns.localDomains': REMOTE_NAME,
  'network.proxy.type': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': closedPort,
  'network.proxy.ssl': '127.0.0.1',
  'network.proxy.ssl_port': closedPort,
  'network.proxy.no_proxies_on': REMOTE_NAME,
  'network.proxy.failover_direct': false,
  'network.proxy.allow_bypass': false,
});

export const launchFirefox: Launcher = async (settings) => {
  const { headless, language, dark, online, usersDsh, forCpuTime } = settings;
  const browser = await puppeteer.launch({
    ...commonOptions(settings),
    browser: 'firefox',
    executablePath: findOrInstall('firefox'),
    // Without system access, Firefox refuses to navigate to an extension's page.
    args: ['--remote-allow-system-access', `--width=${WINDOW.width}`, `--height=${WINDOW.height}`],
    extraPrefsFirefox: {
      ...ADD_ON_PREFS,
      ...QUIET_PREFS,
      ...(!online && loopbackOnlyPrefs(await freePort())),
      ...(!online && !usersDsh && { 'network.security.ports.banned': USERS_PORT }),
      ...(language && { 'intl.accept_languages': language, 'intl.locale.requested': language }),
      ...(forCpuTime && { 'dom.testing.testutils.enabled': true }),
      ...(dark && { 'ui.systemUsesDarkTheme': 1 }),
      'extensions.webextOptionalPermissionPrompts': !headless,
    },
  });
  return {
    browser,
    async installExtension(dir) {
      await browser.installExtension(dir);
      return `moz-extension://${ADD_ON_UUID}`;
    },
  };
};
