import { signal as createSignal, effect } from '@preact/signals';
import type { SessionRow } from '../../dsh/schemas.ts';
import { HEARTBEAT_MS, WATCHED_SESSIONS } from '../../requests/watch.ts';
import { sleep } from '../../util/async.ts';
import type { HostConnection } from '../connection.ts';
import type { Archive } from './archive.ts';
import type { Turns } from './turns.ts';

/** A run can fail this long after the prompt that began it, which is all that a listing dates. */
const LONGEST_RUN_MS = 2 * 24 * 3600_000;
/** A pass over many sessions lets the open session load first. */
const LONG_PASS = { sessions: 20, afterMs: 1000 };
const AGAIN_MS = { first: 5000, atMost: 600_000 };

/** On each new connection, reads the sessions that changed unseen. Also tells the hub that this tab watches. */
export function catchUp(
  { sessions, page, hub, caughtUp, signal }: HostConnection,
  turns: Turns,
  archive: Archive,
): void {
  /** How many sessions could not be read. Unknown until the first pass is over. */
  const unread = createSignal<number | undefined>(undefined);
  const { isLive } = page;
  let passes = 0;

  const changedSessions = async (): Promise<string[]> => {
    const [{ since, heads, openIds }] = await Promise.all([hub.call('inbox.known', {}), archive.known]);
    const known = new Map(heads.map((head) => [head.sessionId, head]));
    const mayHaveChanged = ({ sessionId, running, blank, updatedAt, projections }: SessionRow) => {
      const head = known.get(sessionId);
      if (running || !head) return running || (!blank && updatedAt > since - LONGEST_RUN_MS);
      return head.outcome === 'running' || updatedAt > head.time || (projections?.asOfSeq ?? 0) > head.seq;
    };
    const newest = sessions.rows
      .filter(({ sessionId }) => !archive.has(sessionId))
      .sort((a, b) => b.updatedAt - a.updatedAt)
      .slice(0, WATCHED_SESSIONS);
    return [...new Set([...newest.filter(mayHaveChanged).map(({ sessionId }) => sessionId), ...openIds])];
  };

  /** One read at a time: a cold one keeps the host busy. */
  const run = async (pass: number, againMs: number, left?: string[]) => {
    const isCurrent = () => pass === passes && isLive.peek() && !signal.aborted;
    if (!isCurrent()) return;
    const wanted = left ?? (await changedSessions().catch(() => undefined));
    if (wanted && wanted.length > LONG_PASS.sessions) await sleep(LONG_PASS.afterMs);
    const failed: string[] = [];
    for (const sessionId of wanted ?? []) {
      if (!isCurrent()) return;
      try {
        if (archive.has(sessionId) || !(await turns.read(sessionId)))
          await hub.call('inbox.sessionGone', { sessionId });
      } catch {
        failed.push(sessionId);
      }
    }
    if (wanted) unread.value = failed.length;
    if (wanted && failed.length === 0) return;
    setTimeout(run, againMs, pass, Math.min(4 * againMs, AGAIN_MS.atMost), wanted && failed);
  };
  caughtUp.on(() => {
    turns.clear();
    run(++passes, AGAIN_MS.first);
  }, signal);

  const tellHub = () => {
    const watch = { live: isLive.value && !signal.aborted, unread: unread.value };
    hub.call('inbox.watching', watch).catch(() => {});
  };
  // A tab that the browser has frozen or discarded says nothing, so the hub goes by this sign of life.
  const heartbeat = setInterval(() => isLive.peek() && tellHub(), HEARTBEAT_MS);
  const stop = effect(tellHub);
  signal.addEventListener('abort', () => {
    clearInterval(heartbeat);
    stop();
    tellHub();
  });
}
