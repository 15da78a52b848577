import { INBOX_LIMITS } from '../../requests/limits.ts';
import type { InboxWrite } from '../../store/cards.ts';
import { startingWith } from '../../store/keys.ts';
import { stopBatch } from './batches.ts';
import { closed } from './store.ts';

interface Ordered<Key> {
  count(range: IDBKeyRange): Promise<number>;
  getAllKeys(range: IDBKeyRange, count: number): Promise<Key[]>;
}

async function excess<Key>(index: Ordered<Key>, range: IDBKeyRange, limit: number): Promise<Key[]> {
  const over = (await index.count(range)) - limit;
  return over > 0 ? index.getAllKeys(range, over) : [];
}

export async function prune(tx: InboxWrite, origin: string, limits = INBOX_LIMITS): Promise<void> {
  const [cards, heads, hosts] = [tx.objectStore('cards'), tx.objectStore('heads'), tx.objectStore('hosts')];
  for (const key of await excess(cards.index('origin'), startingWith(origin, 'open'), limits.openPerHost)) {
    const card = await cards.get(key);
    if (!card) continue;
    cards.put(closed(card, 'overflow'));
    await stopBatch(tx, card);
  }
  for (const key of await excess(cards.index('origin'), startingWith(origin, 'closed'), limits.closedPerHost))
    cards.delete(key);
  for (const key of await excess(cards.index('state'), startingWith('closed'), limits.closedInAll))
    cards.delete(key);
  for (const key of await excess(heads.index('origin'), startingWith(origin), limits.sessionsPerHost))
    heads.delete(key);
  for (const host of (await hosts.getAll()).sort((a, b) => b.seenAt - a.seenAt).slice(limits.hosts)) {
    cards.delete(startingWith(host.origin));
    heads.delete(startingWith(host.origin));
    hosts.delete(host.origin);
  }
}
