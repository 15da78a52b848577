import { sleep, within } from '../util/async.ts';
import type { Link } from './link.ts';
import type { TappedSocket } from './socket-tap.ts';

const LONGEST_PAUSE_MS = 5000;
const CATCH_UP_MS = 100;

/**
 * A host that is busy answers nobody. This waits until it accepts a new socket beside `silent`, which then has had
 * its chance too, or until it is plain that the host is out of reach.
 */
export async function outlastPause(link: Link, silent: TappedSocket): Promise<undefined> {
  const witness = new link.Socket(silent.raw.url);
  const settled = new Promise((resolve) => {
    witness.onopen = witness.onclose = resolve;
  });
  await within(LONGEST_PAUSE_MS, settled);
  witness.close();
  await sleep(CATCH_UP_MS);
}
