import { throttled } from '../util/async.ts';
import { poll } from '../util/poll.ts';

const REDRAW_MS = 200;
/** Nothing tells of a region that comes, or is replaced as a whole. */
const LOOK_MS = { missing: 400, found: 2000 };

/**
 * Calls `draw` now, and when elements come or go in the region that `selector` names. Searching a long page takes
 * milliseconds, and observing all of a streaming one costs more still. While the region is missing, each look draws.
 */
export function followRegion(
  selector: string,
  subtree: boolean,
  draw: () => void,
  lifetime: AbortSignal,
): void {
  let region: Element | null = null;
  const changes = new MutationObserver(throttled(REDRAW_MS, () => lifetime.aborted || draw()));
  lifetime.addEventListener('abort', () => changes.disconnect());
  poll(() => {
    if (!region?.isConnected) {
      changes.disconnect();
      region = document.querySelector(selector);
      if (region) changes.observe(region, { childList: true, subtree });
      if (region || !document.hidden) draw();
    }
    return region ? LOOK_MS.found : LOOK_MS.missing;
  }, lifetime)();
}
