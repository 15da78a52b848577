import { OWN_CODES } from '../dsh/causes.ts';
import { HISTORY_ENDPOINT } from '../dsh/current/frames.ts';
import { type Mux, onEachMux, type Stream } from '../dsh/current/mux.ts';
import { defineText } from '../i18n/text.ts';
import { ABANDONED } from '../link/socket-tap.ts';
import { sleep } from '../util/async.ts';
import { defineRepair, NO_WIRE, NOT_NEEDED, type RepairRun } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Unanswered history request',
    fixes: '“Loading history…” stays although the connection works.',
  },
  zh: { name: '历史请求无响应', fixes: '连接正常，却一直显示“载入历史…”。' },
});

/** Streams that only read. A second `$events` stream would be a second client, and could hold up approvals. */
const REPEATABLE = [HISTORY_ENDPOINT, 'session/control', 'workspace/follow'];
/** The wait before each twin. A healthy host answers within the first, and a slow one of 12 s sees three. */
export const TWIN_AFTER_MS = [300, 900, 2700, 9000, 17_000];
const GIVE_UP_AFTER_MS = 30_000;
const PROBE_EVERY_MS = 1000;
/** A history that was in transit when this many sockets in a row were cut will never get through. */
export const MAX_CUTS = 3;
const IN_TRANSIT_AFTER_MS = 1500;

/**
 * D3, D4. dsh waits for the first item of a stream for ever. A deadline would have to choose between killing
 * slow opens and waiting long. Instead, a late open is asked for again beside the original, and the first
 * answer wins. That is done only after a probe comes back: if it does not, the link is busy or dead.
 */
export const stalledOpen = defineRepair({
  id: 'stalled-open',

  detect({ link }) {
    if (!link.wire) return NO_WIRE;
    // The legacy client has a time limit of its own.
    return link.wire.name === 'current' ? { target: link } : NOT_NEEDED;
  },

  apply(link, run) {
    const cuts = new Map<string, { count: number; byUs: boolean }>();
    const keyOf = (stream: Stream) => JSON.stringify(stream.payload);

    onEachMux(run, link, (mux) => {
      const watch = run.guard(
        (stream: Stream) => REPEATABLE.includes(stream.endpoint) && pursue(mux, stream, run),
      );
      for (const stream of mux.streams.values()) watch(stream);

      run.on(mux.opening, (stream) => {
        const cut = cuts.get(keyOf(stream));
        if (!cut || cut.count < MAX_CUTS) return watch(stream);
        // Try again then gets one attempt.
        cut.count--;
        run.steppedIn();
        stream.refusal = {
          code: cut.byUs ? OWN_CODES.noAnswer : OWN_CODES.tooLarge,
          message: `The connection ended ${MAX_CUTS} times before this history had arrived.`,
        };
      });
      run.on(mux.answered, (stream, by) => {
        cuts.delete(keyOf(stream));
        if (by === 'twin') run.steppedIn();
      });
      run.on(mux.socket.closed, (code) => {
        if (mux.liveness.blockedMs < IN_TRANSIT_AFTER_MS) return;
        for (const stream of mux.streams.values()) {
          if (stream.answered || stream.endpoint !== HISTORY_ENDPOINT || mux.socket.heardAt < stream.openedAt)
            continue;
          cuts.set(keyOf(stream), {
            count: (cuts.get(keyOf(stream))?.count ?? 0) + 1,
            byUs: code === ABANDONED,
          });
        }
      });
    });
  },
});

async function pursue(mux: Mux, stream: Stream, run: RepairRun): Promise<void> {
  const isWaiting = () => mux.isWaiting(stream) && !run.signal.aborted;

  /** Whether the host has had the request for `ms`, has answered probes meanwhile, and has not answered it. */
  const isStalledAfter = async (ms: number) => {
    const due = Date.now() + ms;
    for (let isLast = false; !isLast;) {
      const left = due - Date.now();
      isLast = left <= PROBE_EVERY_MS;
      await sleep(Math.min(left, PROBE_EVERY_MS));
      if (isWaiting()) await mux.liveness.probe();
      if (!isWaiting()) return false;
    }
    return true;
  };

  for (const ms of TWIN_AFTER_MS) {
    if (!(await isStalledAfter(ms))) return;
    mux.twin(stream);
  }
  if (!(await isStalledAfter(GIVE_UP_AFTER_MS))) return;
  const message = `The host did not answer ${TWIN_AFTER_MS.length + 1} requests for ${stream.endpoint}.`;
  mux.fail(stream, { code: OWN_CODES.noAnswer, message });
  run.steppedIn();
  if (stream.endpoint !== HISTORY_ENDPOINT) run.notify({ kind: 'view-failed', message });
}
