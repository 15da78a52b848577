import * as v from 'valibot';
import {
  CompanionCommand,
  CompanionReport,
  type HostCompanion,
  inboxItemsOf,
} from '../../companion/report.ts';
import { Id } from '../../messages/fields.ts';
import { NoInput } from '../../messages/rpc.ts';
import type { Card, Closing, Refusal } from '../../requests/card.ts';
import { openCards } from '../../store/cards.ts';
import { fromAnyone, fromTab, maySee } from '../access.ts';
import type { HubContext } from '../context.ts';
import type { Notify } from './notifier.ts';
import type { Reach } from './reach.ts';
import { assertMaySee, closed, type InboxStore } from './store.ts';

/** A companion as the settings and hints show it: without what changes from request to request. */
function summaryOf(host: HostCompanion) {
  const { origin } = host;
  if (host.kind === 'absent') return { origin, kind: host.kind };
  if (host.kind === 'other-version')
    return { origin, kind: host.kind, version: host.version, protocol: host.protocol };
  const { kind, version, mayConfigure, settings } = host;
  return { origin, kind, version, mayConfigure, settings };
}
export type CompanionSummary = ReturnType<typeof summaryOf>;

const CLOSINGS_BY_ENDING: Record<string, Closing | undefined> = {
  'give-up': 'given-up',
  resumed: 'continued',
};

/**
 * A turn that was given up or resumed needs no second card, and none that the companion ended is continued unasked.
 * Word of the turn's end and word from the companion come in either order, so this runs after both.
 */
export async function applyEndings(store: InboxStore, origin: string, notify: Notify): Promise<void> {
  const [host] = await store.companions.read(origin);
  if (host?.kind !== 'ready' || host.ended.length === 0) return;
  const endOf = (card: Card) =>
    host.ended.find(({ sessionId, turn }) => sessionId === card.sessionId && turn === card.turn)?.by;
  const getClosing = (card: Card) => CLOSINGS_BY_ENDING[endOf(card) ?? ''];
  const affected = (await openCards(await store.database(), origin)).filter(
    (card) => getClosing(card) || (endOf(card) && card.plan?.by === 'auto'),
  );
  if (affected.length === 0) return;
  await store.update(affected, (card) => {
    const closing = getClosing(card);
    return closing ? closed(card, closing) : { ...card, plan: undefined };
  });
  for (const card of affected) if (!getClosing(card)) notify(card);
}

export function companionProcedures({ tabs }: HubContext, store: InboxStore, reach: Reach, notify: Notify) {
  return {
    'companion.report': fromTab(CompanionReport, async (report, { origin }): Promise<void> => {
      const stored = await store.companions.put(origin, report);
      if (!stored) return;
      const host = { ...report, origin, reportedAt: Date.now() };
      const before = stored.before ? [stored.before] : [];
      const known = new Set(inboxItemsOf(before).cards.map(({ hold }) => hold?.id));
      store.changed(origin);
      for (const card of inboxItemsOf([host]).cards) if (!known.has(card.hold?.id)) notify(card);
      await applyEndings(store, origin, notify);
      if (JSON.stringify(before.map(summaryOf)) !== JSON.stringify([summaryOf(host)])) {
        await tabs.announce('policy', origin);
      }
    }),

    'companion.hosts': fromAnyone(NoInput, async (_input, caller) =>
      (await store.companions.read()).filter(({ origin }) => maySee(caller, origin)).map(summaryOf),
    ),

    'companion.send': fromAnyone(
      v.object({ origin: Id, command: CompanionCommand }),
      async ({ origin, command }, caller): Promise<Refusal | undefined> => {
        assertMaySee(caller, origin);
        const isSetting = command.name === 'configure';
        if (isSetting && caller !== 'extension')
          throw new Error('Only an extension page may change settings.');
        const tab = await (isSetting ? reach.find(origin) : reach.findOrOpen(origin));
        return tab ? tab.call('companion.send', command) : { kind: 'no-tab' };
      },
    ),
  };
}
