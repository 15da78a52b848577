import type { Session } from '../dsh/client.ts';
import { onEachMux } from '../dsh/current/mux.ts';
import { defineText } from '../i18n/text.ts';
import type { Carrier } from '../link/wire.ts';
import { sleep } from '../util/async.ts';
import { AT_EASE_MS, defineRepair, NO_CLIENT, NO_WIRE, NoMatchError } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Session stops updating',
    fixes: 'A running session shows nothing new although the connection works.',
  },
  zh: { name: '会话停止更新', fixes: '连接正常，运行中的会话却不再显示新内容。' },
});

/** Silence of a running session before the host is asked whether there is more. It doubles while it lasts. */
const QUIET_MS = { first: 3000, longest: 24_000 };
const LOOK_MS = 1000;

/** D7, D8. The socket lives, but the host has stopped sending it the events of the open session. */
export const silentSession = defineRepair({
  id: 'silent-session',

  detect({ client, link }) {
    if (!link.wire) return NO_WIRE;
    return client ? { target: { client, link } } : NO_CLIENT;
  },

  apply({ client, link }, run) {
    let seen: { id: string; seq: number | undefined } | undefined;
    let quietSince = 0;
    let quietMs = QUIET_MS.first;
    /** It has been running since the last check, so its last events may be among the missing. */
    let hasRun = false;
    let checking = false;

    onEachMux(run, link, ({ capabilities }) =>
      run.on(capabilities.changed, () => {
        if (!capabilities.getForm('readHistory'))
          throw new NoMatchError('No known history endpoint was found.');
      }),
    );

    const check = run.guard(async (carrier: Carrier, session: Session, seq: number) => {
      checking = true;
      hasRun = false;
      const isBehind = await carrier.hostHasMore(session.sessionId, seq);
      // What the host has may be on its way.
      if (isBehind) await sleep(link.patience.ms);
      checking = false;
      quietSince = Date.now();
      quietMs = Math.min(2 * quietMs, QUIET_MS.longest);
      if (!isBehind || run.signal.aborted || !carrier.socket.isOpen) return;
      if (carrier.lastSeq(session.sessionId) !== seq) return;
      run.steppedIn();
      // A legacy socket carries all sessions, and only a new one subscribes afresh.
      if (link.wire?.name === 'legacy') link.abandon();
      else session.resync().catch(() => {});
    });

    const look = run.poll(() => {
      const { carrier } = link;
      const session = client.openSession;
      hasRun ||= session?.running === true;
      if (carrier && link.state === 'live' && session?.openState === 'open') {
        const id = session.sessionId;
        const seq = carrier.lastSeq(id);
        if (id !== seen?.id || seq !== seen.seq) {
          seen = { id, seq };
          quietSince = Date.now();
          quietMs = QUIET_MS.first;
        }
        const isDue = hasRun && !checking && !document.hidden && Date.now() - quietSince >= quietMs;
        if (isDue && seq !== undefined) check(carrier, session, seq);
      }
      return hasRun || checking ? LOOK_MS : AT_EASE_MS;
    });
    // A turn can start and end between two looks.
    run.onEnd(client.sessions.list.subscribe(() => hasRun || look()));
  },
});
