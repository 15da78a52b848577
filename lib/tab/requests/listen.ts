import { effect } from '@preact/signals';
import { followEvents } from '../../dsh/requests/follow.ts';
import { isSubagent } from '../../dsh/schemas.ts';
import { warn } from '../../util/warn.ts';
import type { HostConnection } from '../connection.ts';
import type { Turns } from './turns.ts';

/** A session's last events can come just after the notice that it has stopped. */
const LAST_EVENTS_MS = 300;
/** A turn that is over by then needs no stream. */
const FOLLOW_AFTER_MS = 1000;
const REREAD_MS = [2000, 10_000, 60_000];

/** Keeps `turns` current from the host's notices. */
export function listen(connection: HostConnection, turns: Turns): void {
  const { host, hub, sessions, signal } = connection;

  /** No later notice will tell of this turn again, so a failed read is repeated. */
  const read = (sessionId: string, tries = 0) => {
    if (signal.aborted) return;
    turns.read(sessionId, { witnessed: true }).catch(() => {
      // A subagent's address needs its mode, which a listing from the moment of its creation lacks.
      const session = sessions.get(sessionId);
      if (session && isSubagent(session) && !session.projections?.values.subagent)
        sessions.refresh().catch(() => {});
      if (tries < REREAD_MS.length) setTimeout(read, REREAD_MS[tries], sessionId, tries + 1);
    });
  };
  /** Reads the turn unless the events that are still on their way bring one of `expectedOutcomes`. */
  const readUnlessEnded = (sessionId: string, expectedOutcomes: RegExp) =>
    setTimeout(
      () => expectedOutcomes.test(turns.get(sessionId)?.outcome ?? '') || read(sessionId),
      LAST_EVENTS_MS,
    );

  const hearsEventsOf = host.stream ? followRunning(connection, turns, read) : () => true;

  host.notices.on((notice) => {
    if (notice.kind === 'event') turns.accept(notice.sessionId, notice.event);
    else if (notice.kind === 'queue') turns.acceptQueue(notice.sessionId, notice.items);
    else if (notice.kind === 'deleted') hub.call('inbox.sessionGone', notice).catch(warn);
    else if (notice.kind === 'running' && !hearsEventsOf(notice.sessionId)) read(notice.sessionId);
    else if (notice.kind === 'running' && !notice.running)
      readUnlessEnded(notice.sessionId, /completed|stopped|failed/);
    else if (notice.kind === 'error') readUnlessEnded(notice.sessionId, /failed/);
  }, signal);
}

/** Follows the running sessions, but for the open one, which dsh follows itself. Tells which it hears. */
function followRunning(
  { host, sessions, page, signal }: HostConnection,
  turns: Turns,
  read: (sessionId: string) => void,
) {
  const follows = new Map<string, AbortController>();
  const heard = new Set<string>();

  const follow = (sessionId: string, until: AbortSignal) => {
    const session = sessions.get(sessionId);
    if (follows.get(sessionId)?.signal !== until || !session) return;
    const onOpen = () => {
      if (follows.get(sessionId)?.signal === until) heard.add(sessionId);
      read(sessionId);
    };
    followEvents(host, session, { onOpen, onEvent: (event) => turns.accept(sessionId, event) }, until).catch(
      () => heard.delete(sessionId),
    );
  };
  const update = () => {
    const status = page.status.value;
    const running = page.isLive.value && !signal.aborted ? sessions.rows.filter((row) => row.running) : [];
    const wanted = new Set(
      running.map(({ sessionId }) => sessionId).filter((id) => id !== status?.openSessionId),
    );
    for (const [sessionId, following] of follows) {
      if (wanted.delete(sessionId)) continue;
      follows.delete(sessionId);
      // Those who hear the same notice after us still count on this stream for the last events.
      queueMicrotask(() => heard.delete(sessionId));
      setTimeout(() => following.abort(), LAST_EVENTS_MS);
    }
    for (const sessionId of wanted) {
      const following = new AbortController();
      follows.set(sessionId, following);
      setTimeout(follow, FOLLOW_AFTER_MS, sessionId, following.signal);
    }
  };
  sessions.changed.on(update, signal);
  signal.addEventListener('abort', effect(update));
  signal.addEventListener('abort', update);
  return (sessionId: string) => heard.has(sessionId);
}
