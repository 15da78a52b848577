import * as v from 'valibot';
import { Count, Id } from '../../messages/fields.ts';
import { NoInput } from '../../messages/rpc.ts';
import { type HostWatch, isWatched } from '../../requests/watch.ts';
import { type HostRecord, type InboxWrite, openCards } from '../../store/cards.ts';
import { startingWith } from '../../store/keys.ts';
import { fromAnyone, fromExtension, fromTab, maySee } from '../access.ts';
import type { HubContext } from '../context.ts';
import type { InboxStore } from './store.ts';

/** On first meeting a host, failures older than this are taken to be dealt with. */
const FIRST_LOOK_BACK_MS = 24 * 3600_000;

export async function hostRecord(tx: InboxWrite, origin: string): Promise<HostRecord> {
  const known = await tx.objectStore('hosts').get(origin);
  if (known) return known;
  const host = { origin, firstSeenAt: Date.now(), seenAt: Date.now(), tabIds: [] };
  tx.objectStore('hosts').put(host);
  return host;
}

export const sinceOf = ({ firstSeenAt }: HostRecord) => firstSeenAt - FIRST_LOOK_BACK_MS;

const Watching = v.object({ live: v.boolean(), unread: v.optional(Count) });
const Host = v.object({ origin: Id });

/** Which hosts are watched, so that an empty inbox never stands for a host that nobody hears. */
export function hostProcedures({ platform, tabs }: HubContext, store: InboxStore) {
  const tabIdsOn = async (origin: string) =>
    (await tabs.list()).filter((tab) => tab.origin === origin).map(({ tabId }) => tabId);

  return {
    'inbox.watching': fromTab(Watching, async ({ live, unread }, { origin, tabId }): Promise<void> => {
      const stillOpen = await tabIdsOn(origin);
      const wasLive = await store.write(async (tx) => {
        const host = await hostRecord(tx, origin);
        const hasTab = host.tabIds.includes(tabId);
        const others = host.tabIds.filter((id) => id !== tabId && stillOpen.includes(id));
        const seenAt = live || hasTab ? Date.now() : host.seenAt;
        const news = live ? { tabIds: [...others, tabId], unread, hidden: false } : { tabIds: others };
        tx.objectStore('hosts').put({ ...host, seenAt, ...news });
        return isWatched({ ...host, hasTab }, Date.now());
      });
      await tabs.announce('tabs', origin);
      // A host's settings are read through a live tab. One that was reloaded keeps its id, but has read nothing yet.
      if (live !== wasLive || (live && unread === undefined)) await tabs.announce('policy', origin);
    }),

    /** What a tab needs to tell which sessions changed unseen. */
    'inbox.known': fromTab(NoInput, async (_input, { origin }) => {
      const host = await store.write((tx) => hostRecord(tx, origin));
      const db = await store.database();
      const [heads, open] = await Promise.all([
        db.getAll('heads', startingWith(origin)),
        openCards(db, origin),
      ]);
      const delayed = heads.filter((head) => head.delayed);
      return {
        since: sinceOf(host),
        heads,
        openIds: [...open, ...delayed].map(({ sessionId }) => sessionId),
      };
    }),

    'inbox.hosts': fromAnyone(NoInput, async (_input, caller): Promise<HostWatch[]> => {
      const [hosts, open] = await Promise.all([(await store.database()).getAll('hosts'), tabs.list()]);
      return hosts
        .filter(({ origin, hidden }) => !hidden && maySee(caller, origin))
        .map(({ origin, seenAt, unread, tabIds }) => ({
          origin,
          seenAt,
          unread,
          hasTab: open.some((tab) => tab.origin === origin && tabIds.includes(tab.tabId)),
        }));
    }),

    'inbox.watchHost': fromExtension(Host, async ({ origin }): Promise<void> => {
      if (!(await (await store.database()).get('hosts', origin))) throw new Error('That host is not known.');
      const [tabId] = await tabIdsOn(origin);
      // Showing a frozen or discarded tab wakes it.
      await (tabId === undefined
        ? platform.openTab(`${origin}/`, { active: true })
        : platform.focusTab(tabId));
    }),

    'inbox.hideHost': fromExtension(Host, async ({ origin }): Promise<void> => {
      await store.write(async (tx) =>
        tx.objectStore('hosts').put({ ...(await hostRecord(tx, origin)), hidden: true }),
      );
      // Its holds could be neither settled nor dismissed. A tab reports them again.
      await store.companions.forget(origin);
      store.changed(origin);
      await tabs.announce('tabs', origin);
    }),
  };
}
