import * as v from 'valibot';
import { Count, Id, Text } from '../../messages/fields.ts';
import { NoInput } from '../../messages/rpc.ts';
import { type Card, CLOSINGS, failureIdOf } from '../../requests/card.ts';
import { classify, FAILURE_CLASSES } from '../../requests/classes.ts';
import { storeKey } from '../../store/cards.ts';
import { startingWith } from '../../store/keys.ts';
import { type Caller, fromAnyone, fromExtension, fromTab, maySee } from '../access.ts';
import type { InboxStore } from './store.ts';
import { readOpen } from './twins.ts';

const HistoryQuery = v.object({
  search: Text,
  failureClass: v.optional(v.picklist(FAILURE_CLASSES)),
  closedAs: v.optional(v.picklist(CLOSINGS)),
  origin: v.optional(Id),
  limit: Count,
});
export type HistoryQuery = v.InferOutput<typeof HistoryQuery>;

const plain = (text: string) => text.normalize('NFKC').toLowerCase();

function matcher({ search, failureClass, closedAs }: HistoryQuery): (card: Card) => boolean {
  const words = plain(search).split(/\s+/).filter(Boolean);
  return (card) => {
    const { title, route, failure } = card;
    if ((closedAs && card.closedAs !== closedAs) || (failureClass && classify(failure) !== failureClass))
      return false;
    const fields = [
      title,
      route?.provider,
      route?.model,
      failure.code,
      failure.status,
      failure.requestId,
      failure.message,
    ];
    const text = plain(fields.join(' '));
    return words.every((word) => text.includes(word));
  };
}

const originOf = (caller: Caller) => (caller === 'extension' ? undefined : caller.origin);

export function queryProcedures(store: InboxStore) {
  return {
    'inbox.list': fromAnyone(NoInput, async (_input, caller) => {
      const db = await store.database();
      const [open, heads] = await Promise.all([
        store.openItems(originOf(caller)),
        db.getAllFromIndex('heads', 'delayed'),
      ]);
      // A request that the companion keeps back is neither silent nor being retried.
      const kept = new Set(
        [...open.cards.filter(({ hold }) => hold), ...open.waits].map(({ sessionId }) => sessionId),
      );
      const delays = heads.flatMap(({ origin, turn, delayed }) =>
        delayed && maySee(caller, origin) && !kept.has(delayed.sessionId) ? { origin, turn, ...delayed } : [],
      );
      return { ...open, delays };
    }),

    /** Newest first. */
    'inbox.history': fromAnyone(HistoryQuery, async (query, caller) => {
      const origin = originOf(caller) ?? query.origin;
      const { store: cards } = (await store.database()).transaction('cards');
      const newestFirst = origin
        ? cards.index('origin').iterate(startingWith(origin, 'closed'), 'prev')
        : cards.index('state').iterate(startingWith('closed'), 'prev');
      const matches = matcher(query);
      const found = new Map<string, Card>();
      for await (const { value: card } of newestFirst) {
        if (matches(card)) found.set(failureIdOf(card), card);
        if (found.size > query.limit) break;
      }
      return { cards: [...found.values()].slice(0, query.limit), hasMore: found.size > query.limit };
    }),

    'inbox.clearHistory': fromExtension(NoInput, async (): Promise<void> => {
      // These would come back into view once their twins are gone.
      const { dealtWith } = await readOpen(await store.database());
      const origins = await store.write(async (tx) => {
        const cards = tx.objectStore('cards');
        const closed = await cards.index('state').getAllKeys(startingWith('closed'));
        const keys = [...closed, ...dealtWith.map(storeKey)];
        for (const key of keys) cards.delete(key);
        return new Set(keys.map(([origin]) => origin));
      });
      for (const origin of origins) store.changed(origin);
    }),

    /** For dsh's own page: the sessions that end in a failure, and the failed turns of the one that is open. */
    'inbox.marks': fromTab(
      v.object({ sessionId: v.optional(Id) }),
      async ({ sessionId = '' }, { origin }) => {
        const db = await store.database();
        const [hosts, failed, { pending }, cards] = await Promise.all([
          store.companions.read(origin),
          db.getAllKeysFromIndex('heads', 'outcome', [origin, 'failed']),
          readOpen(db, origin),
          db.getAll('cards', startingWith(origin, sessionId)),
        ]);
        const held = hosts.flatMap((host) => (host.kind === 'ready' ? host.holds : []));
        const openIds = new Set(pending.map((card) => card.sessionId));
        return {
          sessionId,
          sessions: failed.map(([, id]) => ({ sessionId: id, isOpen: openIds.has(id) })),
          held: held.flatMap(({ sessionId, ancestors }) => [sessionId, ...ancestors]),
          turns: cards.map(({ turn, failure }) => ({ turn, failure })),
        };
      },
    ),
  };
}
