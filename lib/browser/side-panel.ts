import browser from 'webextension-polyfill';

interface ChromeSidePanel {
  sidePanel?: { open(options: { windowId: number }): Promise<void> };
}

/** Call it first thing in a click handler: after an `await`, Firefox no longer counts it as the user's doing. */
export function openSidePanel(windowId: number | undefined): Promise<unknown> {
  const { sidePanel } = browser as ChromeSidePanel;
  if (sidePanel && windowId !== undefined) return sidePanel.open({ windowId });
  if (browser.sidebarAction) return browser.sidebarAction.open();
  return browser.tabs.create({ url: browser.runtime.getURL('sidepanel.html') });
}
