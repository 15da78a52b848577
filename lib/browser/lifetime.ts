import browser from 'webextension-polyfill';

const LOOK_MS = 2000;

interface World {
  /** Whether the copy of this script that runs in the page still has its extension. */
  lifelinePanel?: () => boolean;
}

/**
 * The lifetime of the extension's script in a page, or nothing if another copy is at work there. When the
 * extension is updated, disabled or removed, Chromium leaves the script running with no extension behind it.
 */
export function claimPage(): AbortSignal | undefined {
  const world = globalThis as World;
  if (world.lifelinePanel?.()) return;
  const life = new AbortController();
  const isAlive = () => {
    if (!browser.runtime?.id) life.abort();
    return !life.signal.aborted;
  };
  world.lifelinePanel = isAlive;
  const timer = setInterval(() => isAlive() || clearInterval(timer), LOOK_MS);
  return life.signal;
}
