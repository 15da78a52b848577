import browser from 'webextension-polyfill';
import type { Evidence } from '../doctor/examine.ts';
import type { HubClient } from '../hub/client.ts';
import { messageOf } from '../util/async.ts';

/** Chromium's words for a tab that shows the browser's own error page. Firefox blames the permission. */
const ERROR_PAGE = /showing error page/;

async function injectDoctor(tabId: number): Promise<Evidence> {
  const [injection] = await browser.scripting.executeScript({
    target: { tabId },
    files: ['doctor.js'],
    injectImmediately: true,
  });
  if (!injection?.result) throw new Error('The doctor’s script gave no result.');
  return injection.result as Evidence;
}

/** Asks the tab's panel or, where there is none, sends the doctor's own script in. */
export async function examineBrowserTab(
  hub: HubClient,
  { id: tabId, origin }: { id?: number; origin: string },
): Promise<Evidence> {
  const allowed = await hub.call('sites.allows', { origin });
  const unseen = { time: Date.now(), baseUrl: `${origin}/`, online: navigator.onLine, allowed };
  if (tabId === undefined) return unseen;
  return hub
    .call('doctor.examine', { tabId, origin })
    .catch(() => injectDoctor(tabId))
    .then(
      (evidence) => ({ ...evidence, allowed }),
      (error) => ({ ...unseen, allowed: allowed || ERROR_PAGE.test(messageOf(error)) }),
    );
}
