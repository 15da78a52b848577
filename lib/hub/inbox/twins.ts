import type { Card } from '../../requests/card.ts';
import { type InboxDatabase, openCards } from '../../store/cards.ts';

/**
 * The open cards, split by whether the failure was dealt with under another of its host's names. Those stay open in
 * the store, as no origin closes another's record, and views leave them out. A twin must match to the millisecond,
 * which a page that poses as dsh cannot guess.
 */
export async function readOpen(db: InboxDatabase, origin?: string) {
  const [open, hosts] = await Promise.all([openCards(db, origin), db.count('hosts')]);
  if (hosts < 2) return { pending: open, dealtWith: [] };
  const twins = db.transaction('cards').store.index('twins');
  const hasClosedTwin = async ({ sessionId, seq, time }: Card) =>
    (await twins.getAll([sessionId, seq])).some(
      (twin) => twin.time === time && twin.state === 'closed' && twin.closedAs !== 'overflow',
    );
  const isDealtWith = await Promise.all(open.map(hasClosedTwin));
  return {
    pending: open.filter((_, index) => !isDealtWith[index]),
    dealtWith: open.filter((_, index) => isDealtWith[index]),
  };
}
