import * as v from 'valibot';
import type { ModelGroup } from '../../dsh/requests/commands.ts';
import { Count, Id, upTo } from '../../messages/fields.ts';
import { type Card, CardKey, ModelChoice, type Refusal } from '../../requests/card.ts';
import { INBOX_LIMITS } from '../../requests/limits.ts';
import { type Caller, fromAnyone, maySee } from '../access.ts';
import type { HubPlatform } from '../platform.ts';
import { startBatch, stopBatch } from './batches.ts';
import type { Reach } from './reach.ts';
import type { Sender } from './sender.ts';
import { assertMaySee, closed, type InboxStore } from './store.ts';

const Session = v.object({ origin: Id, sessionId: Id });
const Keys = upTo(INBOX_LIMITS.openPerHost, CardKey);
const NO_TAB: Refusal = { kind: 'no-tab' };

interface Parts {
  platform: HubPlatform;
  store: InboxStore;
  reach: Reach;
  sender: Sender;
  runPlans(): Promise<void>;
}

export async function openSession(
  platform: HubPlatform,
  reach: Reach,
  { origin, sessionId }: v.InferOutput<typeof Session>,
) {
  const tab = await reach.findOrOpen(origin, true);
  if (!tab) return NO_TAB;
  await platform.focusTab(tab.tabId);
  await tab.call('requests.open', { sessionId });
}

/** What the user can do. A tab may do it to its own host only. */
export function actionProcedures({ platform, store, reach, sender, runPlans }: Parts) {
  const onHost = <Schema extends v.GenericSchema<unknown, { origin: string }>, Output>(
    input: Schema,
    run: (input: v.InferOutput<Schema>) => Promise<Output>,
  ) =>
    fromAnyone(input, (given, caller) => {
      assertMaySee(caller, given.origin);
      return run(given);
    });

  /** Changes the cards and those of their twins that the caller may see. A group that waits for one of them stops. */
  async function withdraw(keys: CardKey[], caller: Caller, change: (card: Card) => Card): Promise<void> {
    const cards = await store.write(async (tx) => {
      const twins = await Promise.all(
        keys.map(({ sessionId, seq }) => tx.objectStore('cards').index('twins').getAll([sessionId, seq])),
      );
      const open = twins.flat().filter(({ origin, state }) => state === 'open' && maySee(caller, origin));
      for (const card of open) tx.objectStore('cards').put(change(card));
      for (const card of open) if (card.batch && !card.plan) await stopBatch(tx, card);
      return twins.flat();
    });
    for (const { origin } of cards) store.changed(origin);
  }

  return {
    'inbox.continue': onHost(
      v.object({ ...CardKey.entries, model: v.optional(ModelChoice) }),
      ({ model, ...key }): Promise<void> => sender.now(key, model),
    ),

    'inbox.continueAll': fromAnyone(
      v.object({ cards: Keys, model: v.optional(ModelChoice) }),
      async ({ cards, model }, caller): Promise<void> => {
        for (const { origin } of cards) assertMaySee(caller, origin);
        await store.write((tx) => startBatch(tx, cards, model));
        for (const { origin } of cards) store.changed(origin);
        await runPlans();
      },
    ),

    'inbox.cancelPlans': fromAnyone(Keys, (keys, caller) =>
      withdraw(keys, caller, (card) => ({ ...card, plan: undefined, batch: undefined })),
    ),

    'inbox.dismiss': fromAnyone(Keys, (keys, caller) =>
      withdraw(keys, caller, (card) => closed(card, 'dismissed')),
    ),

    'inbox.openSession': onHost(
      Session,
      (session): Promise<Refusal | undefined> => openSession(platform, reach, session),
    ),

    'inbox.stop': onHost(
      v.object({ ...Session.entries, turn: Count }),
      async ({ origin, ...turn }): Promise<Refusal | undefined> => {
        const tab = await reach.findOrOpen(origin);
        return tab ? tab.call('requests.stop', turn) : NO_TAB;
      },
    ),

    /** Asked of a tab each time, since a prompt's text is never stored. */
    'inbox.stranded': onHost(Session, async ({ origin, sessionId }): Promise<string[]> => {
      return (await reach.find(origin))?.call('requests.stranded', { sessionId }) ?? [];
    }),

    'inbox.models': onHost(
      v.object({ origin: Id, mayOpenTab: v.optional(v.boolean(), true) }),
      async ({ origin, mayOpenTab }): Promise<{ groups: ModelGroup[]; restoresDefault: boolean } | null> => {
        const tab = await (mayOpenTab ? reach.findOrOpen(origin) : reach.find(origin));
        return tab?.call('requests.models', {}) ?? null;
      },
    ),
  };
}
