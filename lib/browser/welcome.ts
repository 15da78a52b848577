import browser, { type Runtime } from 'webextension-polyfill';

export async function welcomeOnInstall({ reason }: Runtime.OnInstalledDetailsType): Promise<void> {
  if (reason !== 'install') return;
  // A temporary copy is installed anew in each browser session, and should not take the focus each time.
  const self = await browser.management?.getSelf();
  await browser.tabs.create({
    url: browser.runtime.getURL('welcome.html'),
    active: self?.installType !== 'development',
  });
}
