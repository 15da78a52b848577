import { inboxItemsOf } from '../../companion/report.ts';
import { type Card, type CardKey, type Closing, mergeTwins } from '../../requests/card.ts';
import { type InboxWrite, openInbox, STORES, storeKey } from '../../store/cards.ts';
import { openCompanions } from '../../store/companions.ts';
import { keptOpen, transact } from '../../store/database.ts';
import { throttled } from '../../util/async.ts';
import { type Caller, maySee } from '../access.ts';
import type { HubContext } from '../context.ts';
import { readOpen } from './twins.ts';

const ANNOUNCE_MS = 30;
/** The badge waits, so that the views have the database first. */
const BADGE_MS = 200;

export const closed = (card: Card, closedAs: Closing): Card => ({
  ...card,
  state: 'closed',
  closedAs,
  plan: undefined,
  refusal: undefined,
});

export function assertMaySee(caller: Caller, origin: string): void {
  if (!maySee(caller, origin)) throw new Error('That belongs to another host.');
}

/** The inbox's database, and the news of its changes. */
export function createStore({ platform, tabs }: HubContext) {
  const database = keptOpen(openInbox);
  const changedOrigins = new Set<string>();

  const companions = openCompanions();

  /** The open cards, with the holds among them, and what else the companions have to show. */
  async function openItems(origin?: string) {
    const [{ pending }, hosts] = await Promise.all([
      readOpen(await database(), origin),
      companions.read(origin),
    ]);
    const items = inboxItemsOf(hosts);
    return { ...items, cards: mergeTwins([...pending, ...items.cards]) };
  }

  const showBadge = async () => {
    const count = (await openItems()).cards.length;
    platform.setBadge(count ? String(count) : '');
  };
  const refreshBadge = throttled(BADGE_MS, () => void setTimeout(showBadge, BADGE_MS));
  const announce = throttled(ANNOUNCE_MS, () => {
    for (const origin of changedOrigins) tabs.announce('inbox', origin);
    changedOrigins.clear();
    refreshBadge();
  });
  const changed = (origin: string) => {
    changedOrigins.add(origin);
    announce();
  };

  async function write<Result>(
    change: (tx: InboxWrite) => Promise<Result>,
    durability: IDBTransactionDurability = 'relaxed',
  ) {
    return transact((await database()).transaction(STORES, 'readwrite', { durability }), change);
  }

  return {
    database,
    companions,
    openItems,
    showBadge,
    changed,
    write,

    /** Changes those of the cards that are still open. */
    async update(keys: CardKey[], change: (card: Card) => Card): Promise<void> {
      await write(async (tx) => {
        const cards = tx.objectStore('cards');
        for (const key of keys) {
          const card = await cards.get(storeKey(key));
          if (card?.state === 'open') await cards.put(change(card));
        }
      });
      for (const { origin } of keys) changed(origin);
    },
  };
}

export type InboxStore = ReturnType<typeof createStore>;
