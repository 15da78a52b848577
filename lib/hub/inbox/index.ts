import * as v from 'valibot';
import { Id, upTo } from '../../messages/fields.ts';
import { MAX_REPORTS, TurnReport } from '../../requests/turn.ts';
import { startingWith } from '../../store/keys.ts';
import { fromTab } from '../access.ts';
import type { HubContext } from '../context.ts';
import { actionProcedures, openSession } from './actions.ts';
import { stopBatch } from './batches.ts';
import { applyEndings, companionProcedures } from './companion.ts';
import { hostProcedures, hostRecord, sinceOf } from './hosts.ts';
import { createNotifier } from './notifier.ts';
import { createPolicy } from './policy.ts';
import { prune } from './prune.ts';
import { queryProcedures } from './queries.ts';
import { createReach } from './reach.ts';
import { type Recorded, record } from './record.ts';
import { createScheduler } from './scheduler.ts';
import { createSender } from './sender.ts';
import { closed, createStore } from './store.ts';

/** Counting is slow, so the limits are enforced once in this many reports, behind the news. */
const PRUNE = { everyReports: 100, afterMs: 1000 };

export function createInbox(context: HubContext, isOverBudget: () => Promise<boolean>) {
  const { platform } = context;
  const store = createStore(context);
  const reach = createReach(context);
  const notify = createNotifier(context, store);
  const sender = createSender(store, reach, notify);
  const runPlans = createScheduler(platform, store, sender, isOverBudget, notify);
  const policy = createPolicy(context, store, reach, isOverBudget);
  const unpruned = new Map<string, number>();

  function pruneSoon(origin: string, reports: number): void {
    const count = (unpruned.get(origin) ?? PRUNE.everyReports) + reports;
    unpruned.set(origin, count < PRUNE.everyReports ? count : 0);
    if (count < PRUNE.everyReports) return;
    setTimeout(
      () => store.write((tx) => prune(tx, origin)).then(() => store.changed(origin), console.warn),
      PRUNE.afterMs,
    );
  }

  async function takeReports(reports: TurnReport[], origin: string): Promise<void> {
    const auto = reports.some(({ failed }) => failed) ? await policy.readAuto() : {};
    const results = await store.write(async (tx) => {
      const since = sinceOf(await hostRecord(tx, origin));
      const recorded: Recorded[] = [];
      for (const report of reports) recorded.push(await record(tx, report, { origin, since, auto }));
      return recorded;
    });
    pruneSoon(origin, reports.length);
    if (!results.some(({ changed }) => changed)) return;
    if (results.some(({ opened }) => opened)) await applyEndings(store, origin, notify);
    store.changed(origin);
    // A failure that auto-continue is about to deal with needs nobody yet. Whatever stops the plan notifies.
    for (const { opened } of results) if (opened && !opened.plan) notify(opened);
    if (results.some(({ hasPlanned }) => hasPlanned)) runPlans().catch(console.warn);
  }

  async function forgetSession(origin: string, sessionId: string): Promise<void> {
    await store.write(async (tx) => {
      tx.objectStore('heads').delete([origin, sessionId]);
      for (const card of await tx.objectStore('cards').getAll(startingWith(origin, sessionId))) {
        if (card.state === 'closed') continue;
        tx.objectStore('cards').put(closed(card, 'deleted'));
        await stopBatch(tx, card);
      }
    });
    store.changed(origin);
  }

  return {
    showBadge: store.showBadge,
    /** Call it as the hub starts, and at the time given to `wakeAt`. */
    runPlans,
    async openNewest(): Promise<void> {
      const card = (await store.openItems()).cards[0];
      if (card)
        await openSession(platform, reach, {
          origin: card.origin,
          sessionId: card.subagent?.parentId ?? card.sessionId,
        });
    },
    procedures: {
      'inbox.report': fromTab(upTo(MAX_REPORTS, TurnReport), (reports, { origin }) =>
        takeReports(reports, origin),
      ),
      'inbox.sessionGone': fromTab(v.object({ sessionId: Id }), ({ sessionId }, { origin }) =>
        forgetSession(origin, sessionId),
      ),
      ...hostProcedures(context, store),
      ...queryProcedures(store),
      ...actionProcedures({ platform, store, reach, sender, runPlans }),
      ...policy.procedures,
      ...companionProcedures(context, store, reach, notify),
    },
  };
}
