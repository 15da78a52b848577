import { hasMembers } from '../dsh/client.ts';
import { Feed } from '../dsh/legacy/feed.ts';
import { defineText } from '../i18n/text.ts';
import { defineRepair, NO_CLIENT, NO_WIRE, NOT_NEEDED, noMatch } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Lost question',
    fixes: 'A question or approval vanishes on a reconnect while the agent keeps waiting for it.',
  },
  zh: { name: '提问卡片丢失', fixes: '重连后提问或审批卡片消失，智能体却仍在等待。' },
});

interface WaitingSession {
  /** By `q:<request id>` for a question, `a:<request id>` for an approval. */
  pending: Map<string, unknown>;
  pendingRev: number;
  notifier: { markDirty(): void };
}

interface LegacySessions {
  manager: { sessions: Map<string, WaitingSession> };
  handleConnected(): void;
}

/**
 * The legacy host sends each open question again as a socket opens, and the client's resync, which comes a
 * moment later, wipes it. The card is kept through the resync, and goes only if the host does not repeat it.
 */
export const pendingQuestion = defineRepair({
  id: 'pending-question',

  detect({ client, link }) {
    if (!link.wire) return NO_WIRE;
    // The current host delivers open questions after the client has reconnected.
    if (link.wire.name !== 'legacy') return NOT_NEEDED;
    if (!client) return NO_CLIENT;
    const sessions = client.service<LegacySessions>('sessions', 'manager', 'handleConnected');
    return sessions?.manager.sessions instanceof Map
      ? { target: { sessions, link } }
      : noMatch('The resync step has an unknown shape.');
  },

  apply({ sessions, link }, run) {
    const dropSettled = (session: WaitingSession, keys: string[]) => {
      const feed = link.carrier;
      if (!(feed instanceof Feed) || !feed.socket.isOpen) return;
      for (const key of keys) if (!feed.requestIds.has(key.slice(2))) session.pending.delete(key);
      session.pendingRev++;
      session.notifier.markDirty();
    };

    run.wrap(Object.getPrototypeOf(sessions) as LegacySessions, 'handleConnected', (proceed) => {
      const waiting = [...sessions.manager.sessions.values()]
        .filter((session) => hasMembers(session, 'pending') && session.pending.size > 0)
        .map((session) => ({ session, cards: new Map(session.pending) }));
      proceed();
      for (const { session, cards } of waiting) {
        for (const [key, card] of cards) session.pending.set(key, card);
        run.steppedIn();
        run.after(link.patience.ms, () => dropSettled(session, [...cards.keys()]));
      }
    });
  },
});
