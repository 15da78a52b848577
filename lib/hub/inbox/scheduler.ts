import { STALE_MS } from '../../requests/auto-continue.ts';
import type { Card } from '../../requests/card.ts';
import { openCards } from '../../store/cards.ts';
import { serialized } from '../../util/async.ts';
import type { HubPlatform } from '../platform.ts';
import { stopBatch } from './batches.ts';
import type { Notify } from './notifier.ts';
import type { Sender } from './sender.ts';
import type { InboxStore } from './store.ts';

const BUDGET_RECHECK_MS = 30_000;
const LONGEST_TIMER_MS = 3600_000;

/** Carries out the plans that are due, and arranges to be woken for the next one. */
export function createScheduler(
  platform: HubPlatform,
  store: InboxStore,
  sender: Sender,
  isOverBudget: () => Promise<boolean>,
  notify: Notify,
) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const planned = async () =>
    (await openCards(await store.database())).filter(({ plan }) => plan?.at !== undefined);
  const dueAt = ({ plan }: Card) => plan?.at ?? Number.POSITIVE_INFINITY;

  const run = serialized(async (): Promise<void> => {
    const now = Date.now();
    const times: number[] = [];
    for (const card of await planned()) {
      if (dueAt(card) > now) {
        times.push(dueAt(card));
      } else if (now - dueAt(card) > STALE_MS) {
        await store.write((tx) => stopBatch(tx, card));
        await store.update([card], (open) => ({ ...open, plan: undefined, refusal: { kind: 'overdue' } }));
        notify(card);
      } else if (card.plan?.by === 'auto' && (await isOverBudget())) {
        const at = now + BUDGET_RECHECK_MS;
        await store.update([card], (open) => ({
          ...open,
          plan: open.plan && { ...open.plan, at, overBudget: true },
        }));
        times.push(at);
        if (!card.plan.overBudget) notify(card);
      } else {
        sender.asPlanned(card).catch(console.warn);
      }
    }
    clearTimeout(timer);
    if (times.length === 0) return;
    const next = Math.min(...times);
    timer = setTimeout(run, Math.min(next - Date.now(), LONGEST_TIMER_MS));
    platform.wakeAt?.(next);
  });
  return run;
}
