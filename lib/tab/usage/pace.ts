import { sleep } from '../../util/async.ts';

/**
 * A browser gives a host six connections, and dsh's page needs some. `rest` is the pause after a round, as a share of
 * the time that the round took: a slow host or link earns longer pauses.
 */
const PACES = { idle: { atOnce: 4, rest: 0.5 }, busy: { atOnce: 1, rest: 1 } };
const ROUND_MS = 1000;
const LONGEST_REST_MS = 30_000;

/** Empties `queue` in rounds, between which the host and the link are left alone. `read` must not reject. */
export async function atPace<Job>(
  queue: Job[],
  read: (job: Job) => Promise<void>,
  isBusy: () => boolean,
): Promise<void> {
  while (queue.length > 0) {
    const { atOnce, rest } = isBusy() ? PACES.busy : PACES.idle;
    const start = performance.now();
    const work = async () => {
      while (performance.now() - start < ROUND_MS) {
        const job = queue.shift();
        if (job === undefined) return;
        await read(job);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, work));
    if (queue.length > 0) await sleep(Math.min(LONGEST_REST_MS, rest * (performance.now() - start)));
  }
}
