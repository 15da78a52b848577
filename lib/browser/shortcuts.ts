import browser from 'webextension-polyfill';

/** The keys of each command as they are now: the user or another extension may have taken ours. Phones have none. */
export async function readShortcuts(): Promise<Record<string, string | undefined>> {
  const commands = (await browser.commands?.getAll()) ?? [];
  return Object.fromEntries(commands.map(({ name, shortcut }) => [name, shortcut ?? '']));
}
