import { type Card, type CardKey, canContinue, isSettling, type ModelChoice } from '../../requests/card.ts';
import { type InboxWrite, storeKey } from '../../store/cards.ts';
import { startingWith } from '../../store/keys.ts';

const STAGGER_MS = 2000;

/** A group action is only marks on its cards, so it outlives the hub. The first card goes at once and the rest wait. */
export async function startBatch(tx: InboxWrite, keys: CardKey[], model?: ModelChoice): Promise<void> {
  const store = tx.objectStore('cards');
  const now = Date.now();
  const cards = (await Promise.all(keys.map((key) => store.get(storeKey(key))))).filter(
    (card): card is Card =>
      card?.state === 'open' &&
      (model ? !card.subagent : canContinue(card)) &&
      card.plan?.by !== 'group' &&
      !isSettling(card, now),
  );
  const batch = `${now} ${cards[0]?.sessionId}`;
  for (const [index, card] of cards.entries()) {
    store.put({
      ...card,
      batch,
      refusal: undefined,
      plan: { by: 'group', model, at: index ? undefined : now },
    });
  }
}

async function unsent(tx: InboxWrite, { origin, batch }: Card): Promise<Card[]> {
  if (!batch) return [];
  const open = await tx.objectStore('cards').index('origin').getAll(startingWith(origin, 'open'));
  return open.filter((card) => card.batch === batch && card.plan?.by === 'group');
}

/** A session of the group has had an answer, so the others follow, one at a time. */
export async function releaseBatch(tx: InboxWrite, member: Card): Promise<void> {
  const waiting = (await unsent(tx, member)).filter(({ plan }) => plan?.at === undefined);
  for (const [index, card] of waiting.entries()) {
    tx.objectStore('cards').put({
      ...card,
      plan: { ...card.plan, by: 'group', at: Date.now() + index * STAGGER_MS },
    });
  }
}

export async function stopBatch(tx: InboxWrite, member: Card): Promise<void> {
  for (const card of await unsent(tx, member)) {
    tx.objectStore('cards').put({
      ...card,
      plan: undefined,
      batch: undefined,
      refusal: { kind: 'group-stopped' },
    });
  }
}
