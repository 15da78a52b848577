import { newsText } from '../../i18n/failures.ts';
import { type Card, failureIdOf } from '../../requests/card.ts';
import { isOn } from '../../store/settings.ts';
import { within } from '../../util/async.ts';
import type { HubContext } from '../context.ts';
import type { InboxStore } from './store.ts';

export const NOTIFICATION_ID = 'inbox';
/** Failures this close together are told in one notification, and none follows it for `quietMs`. */
const BURST = { gatherMs: 1500, quietMs: 60_000 };
const ANSWER_MS = 1000;

export function createNotifier({ platform, tabs, settings }: HubContext, store: InboxStore) {
  const burst: Card[] = [];

  async function sessionsInView(): Promise<(string | undefined)[]> {
    const asked = (await tabs.list()).map((tab) =>
      tabs
        .callerOf(tab)('requests.inView', {})
        .catch(() => undefined),
    );
    return Promise.all(asked.map((answer) => within(ANSWER_MS, answer)));
  }

  async function notify(): Promise<void> {
    // Taken before any wait, so that a later card starts a burst of its own.
    const news = new Set(burst.splice(0).map(failureIdOf));
    const [open, inView] = await Promise.all([store.openItems(), sessionsInView()]);
    const unseen = open.cards.filter(
      (card) => news.has(failureIdOf(card)) && !inView.includes(card.sessionId),
    );
    const lastAt = Number((await platform.transient.get('notifiedAt')) ?? 0);
    if (
      unseen.length === 0 ||
      Date.now() - lastAt < BURST.quietMs ||
      !isOn(await settings.read(), 'notifications')
    )
      return;
    await platform.transient.set('notifiedAt', Date.now());
    platform.notify(NOTIFICATION_ID, { en: newsText.en(unseen), zh: newsText.zh(unseen) });
  }

  return (card: Card): void => {
    if (burst.push(card) === 1) setTimeout(() => notify().catch(console.warn), BURST.gatherMs);
  };
}

export type Notify = ReturnType<typeof createNotifier>;
