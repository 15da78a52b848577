import browser, { type Storage } from 'webextension-polyfill';
import type { HubPlatform, KeyValueStore } from '../hub/platform.ts';
import { languageOf } from '../i18n/text.ts';
import { sendToExtensionPages, sendToTab } from './messaging.ts';
import { registerScripts } from './scripts.ts';
import { hostGrants } from './sites.ts';

const storeIn = (area: Storage.StorageArea): KeyValueStore => ({
  get: async (key) => (await area.get(key))[key],
  set: (key, value) => area.set({ [key]: value }),
});

export function extensionPlatform(): HubPlatform {
  return {
    durable: storeIn(browser.storage.local),
    transient: storeIn(browser.storage.session),
    sendToTab,
    sendToExtensionPages,
    async focusTab(tabId) {
      const { windowId } = await browser.tabs.update(tabId, { active: true });
      // Phones have no windows.
      if (windowId !== undefined) await browser.windows?.update(windowId, { focused: true });
    },
    openTab: (url, { active }) => browser.tabs.create({ url, active }),
    notify(id, notification) {
      const text = notification[languageOf(navigator.language)];
      browser.notifications?.create(id, { type: 'basic', iconUrl: '/icon/128.png', ...text });
    },
    wakeAt: (when) => void browser.alarms.create('wake', { when }),
    setBadge(text) {
      browser.action.setBadgeBackgroundColor({ color: '#d91414' });
      browser.action.setBadgeText({ text });
    },
    grants: hostGrants,
    holdSwitchesOff: registerScripts,
  };
}
