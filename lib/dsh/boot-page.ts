import { LOADER_GLOBAL } from './loader.ts';

const BOOT_PAGE = '[data-dsh-boot]';
const SPINNER = '[data-dsh-boot-spinner]';
/** The three ways in which the boot page names a module: alone, in the loader's error, or in a list of states. */
const MODULE_NAME = /^([@\w./-]+)$|loader entry \w+ \(([@\w./-]+)\)|^([@\w./-]+): (?:import )?failed/gm;
const MAX_MODULES = 20;

export type Boot =
  { state: 'not-dsh' | 'starting' | 'started' } | { state: 'failed'; modules: string[]; message: string };

/** How far dsh has come, read from the document alone, so that it works without the page script. */
export function readBoot(page: Document): Boot {
  if (![...page.scripts].some(({ text }) => text.includes(LOADER_GLOBAL))) return { state: 'not-dsh' };
  const bootPage = page.querySelector(BOOT_PAGE);
  if (!bootPage) return { state: page.querySelector('#root > *') ? 'started' : 'starting' };
  if (bootPage.querySelector(SPINNER)) return { state: 'starting' };

  const leaves = [...bootPage.querySelectorAll('div')].filter((div) => div.childElementCount === 0);
  // The first two are the wordmark and "Failed to load plugins".
  const message = leaves
    .slice(2)
    .map(({ textContent }) => textContent)
    .join('\n')
    .slice(0, 4000);
  const names = [...message.matchAll(MODULE_NAME)].map((match) => match.slice(1).join(''));
  return { state: 'failed', modules: [...new Set(names)].slice(0, MAX_MODULES), message };
}
