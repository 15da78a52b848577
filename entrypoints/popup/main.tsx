import { signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import { mountExtensionPage } from '../../components/mount.tsx';
import { Popup } from '../../components/popup/Popup.tsx';
import type { PopupPlace, PopupTab } from '../../components/popup/tab.ts';
import { examineBrowserTab } from '../../lib/browser/examine-tab.ts';
import { connectExtensionPage } from '../../lib/browser/messaging.ts';
import { readShortcuts } from '../../lib/browser/shortcuts.ts';
import { openSidePanel } from '../../lib/browser/side-panel.ts';
import { requestHost } from '../../lib/browser/sites.ts';

const hub = connectExtensionPage();
// The view asks the hub while the browser is asked for the rest.
const place = signal<PopupPlace>();
mountExtensionPage(hub, <Popup place={place} />);

/** Opened as a tab, `popup.html?origin=…` speaks of a tab on that origin instead of the active one. */
const named = new URLSearchParams(location.search).get('origin');
const [tabs, shortcuts] = await Promise.all([
  browser.tabs.query(named ? {} : { active: true, currentWindow: true }),
  readShortcuts(),
]);
const tab = named ? tabs.findLast(({ url }) => url?.startsWith(`${named}/`)) : tabs[0];

function webPage(address = ''): PopupTab | undefined {
  if (!/^https?:\/\//.test(address)) return;
  const page = { id: tab?.id, origin: new URL(address).origin };
  return {
    ...page,
    enable: () => requestHost(page.origin),
    reload: () => browser.tabs.reload(page.id),
    examine: () => examineBrowserTab(hub, page),
  };
}

place.value = {
  tab: webPage(named ?? tab?.url),
  shortcuts,
  openSidePanel: () => openSidePanel(tab?.windowId).then(() => named || window.close()),
};
