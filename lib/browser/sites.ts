import browser from 'webextension-polyfill';
import type { HostGrants } from '../hub/sites.ts';
import { LOOPBACK_MATCHES, matchOf } from './matches.ts';
import { enterOpenTabs, remoteMatches } from './scripts.ts';

export const hostGrants: HostGrants = {
  async list() {
    const single = (await remoteMatches()).filter((match) => /^https?:\/\/[^*]+\/\*$/.test(match));
    return single.map((match) => new URL(match).origin);
  },
  covers: (origin) => browser.permissions.contains({ origins: [matchOf(origin)] }),
  revoke: (origin) => browser.permissions.remove({ origins: [matchOf(origin)] }),
  onChange(listener) {
    browser.permissions.onAdded.addListener(listener);
    browser.permissions.onRemoved.addListener(listener);
  },
};

/** Call it first thing in a click handler: after an `await`, Firefox no longer counts it as the user's doing. */
export const requestHost = (origin: string) => browser.permissions.request({ origins: [matchOf(origin)] });

/** Follows the grants, also those made or withdrawn in the browser's own settings. */
export function watchPermissions(registerScripts: () => Promise<void>): void {
  browser.permissions.onRemoved.addListener(registerScripts);
  browser.permissions.onAdded.addListener(async ({ origins = [] }) => {
    // The reload that the tabs will offer has to find the scripts in place.
    await registerScripts();
    await enterOpenTabs(origins);
  });
  browser.runtime.onInstalled.addListener(async () => {
    await registerScripts();
    await enterOpenTabs([...LOOPBACK_MATCHES, ...(await remoteMatches())]);
  });
}
