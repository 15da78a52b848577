import { type Card, type CardKey, canContinue, isSettling, type ModelChoice } from '../../requests/card.ts';
import { storeKey } from '../../store/cards.ts';
import type { ContinueResult } from '../../tab/requests/continue.ts';
import { serialized } from '../../util/async.ts';
import { stopBatch } from './batches.ts';
import type { Notify } from './notifier.ts';
import type { Reach } from './reach.ts';
import type { InboxStore } from './store.ts';

/** Sends a card's Continue at most once: the intent is on disk before any tab hears of it. */
export function createSender(store: InboxStore, reach: Reach, notify: Notify) {
  /** Only the user may try again after an earlier intent, and only once that one has had its time. */
  const claim = (key: CardKey, byPlan: boolean) =>
    store.write(async (tx): Promise<Card | undefined> => {
      const cards = tx.objectStore('cards');
      const twins = await cards.index('twins').getAll([key.sessionId, key.seq]);
      const card = twins.find(({ origin }) => origin === key.origin);
      if (card?.state !== 'open' || !canContinue(card) || (byPlan && !card.plan)) return;
      const now = Date.now();
      const isAuto = byPlan && card.plan?.by === 'auto';
      const isTaken = twins.some(
        (twin) => isSettling(twin, now) || (isAuto && (twin.intent || twin.state === 'closed')),
      );
      const intent = isTaken ? card.intent : { time: now, accepted: false };
      cards.put({ ...card, intent, plan: undefined, refusal: undefined });
      return isTaken ? undefined : card;
    }, 'strict');

  const settle = (key: CardKey, result: Exclude<ContinueResult, 'unknown'>) =>
    store.write(async (tx) => {
      const card = await tx.objectStore('cards').get(storeKey(key));
      if (card?.state !== 'open' || !card.intent) return;
      const isRefusal = typeof result === 'object';
      const outcome = isRefusal
        ? { intent: undefined, refusal: result }
        : { intent: { ...card.intent, accepted: true } };
      tx.objectStore('cards').put({ ...card, ...outcome });
      if (isRefusal) await stopBatch(tx, card);
    });

  async function deliver(
    { origin, sessionId, seq }: Card,
    mayOpenTab: boolean,
    model?: ModelChoice,
  ): Promise<ContinueResult> {
    const tab = await (mayOpenTab ? reach.findOrOpen(origin) : reach.find(origin));
    if (!tab) return { kind: 'no-tab' };
    return tab.call('requests.continue', { sessionId, seq, model }).catch(() => 'unknown' as const);
  }
  /** Each puts the host's default model back before the next one notes it. */
  const deliverInTurn = serialized(deliver);

  async function send(key: CardKey, byPlan: boolean, chosen?: ModelChoice): Promise<void> {
    const card = await claim(key, byPlan);
    store.changed(key.origin);
    if (!card) return;
    const model = byPlan ? card.plan?.model : chosen;
    const result = await (model ? deliverInTurn : deliver)(card, !byPlan || card.plan?.by === 'group', model);
    if (byPlan && result !== 'accepted' && result !== 'needless') notify(card);
    if (result === 'unknown') {
      // The log tells whether it arrived. It is never sent again on a guess.
      const tab = await reach.find(key.origin);
      await tab?.call('requests.reread', { sessionId: key.sessionId }).catch(() => {});
      return;
    }
    await settle(key, result);
    store.changed(key.origin);
  }

  return {
    now: (key: CardKey, model?: ModelChoice) => send(key, false, model),
    asPlanned: (key: CardKey) => send(key, true),
  };
}

export type Sender = ReturnType<typeof createSender>;
