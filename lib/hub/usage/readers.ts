import * as v from 'valibot';
import { Quota } from '../../usage/quota.ts';
import { serialized } from '../../util/async.ts';
import { groupBy } from '../../util/maps.ts';
import { type Caller, maySee, type TabCaller } from '../access.ts';
import type { HubContext } from '../context.ts';

/** A tab that has been silent this long may be frozen, and another may take over. */
const LEASE_MS = 20_000;

/** Chooses which of a host's tabs does the reading that all of them could do. */
export function createReaders({ platform, tabs }: HubContext) {
  const liveTabs = async () => (await tabs.list()).filter(({ status }) => status.link === 'live');

  return {
    /** Whether this tab may read sessions besides its open one. Asking again keeps the right. */
    claim: serialized(async ({ origin, tabId }: TabCaller): Promise<boolean> => {
      const key = `usage.reader.${origin}`;
      const lease = (await platform.transient.get(key)) as { tabId: number; until: number } | undefined;
      if (lease && lease.tabId !== tabId && Date.now() < lease.until) {
        const holder = (await liveTabs()).find((tab) => tab.tabId === lease.tabId);
        if (holder?.origin === origin) return false;
      }
      await platform.transient.set(key, { tabId, until: Date.now() + LEASE_MS });
      return true;
    }),

    /** From the first tab of each host that answers. A host with no tab has no quota to show. */
    async quotas(caller: Caller): Promise<({ origin: string } & Quota)[]> {
      const visible = (await tabs.list()).filter(({ origin }) => maySee(caller, origin));
      const answers = [...groupBy(visible, ({ origin }) => origin)].map(async ([origin, ofHost]) => {
        for (const tab of ofHost.sort((a, b) => a.tabId - b.tabId)) {
          const quota = v.safeParse(
            Quota,
            await tabs
              .callerOf(tab)('usage.quota', {})
              .catch(() => {}),
          );
          if (quota.success) return [{ origin, ...quota.output }];
        }
        return [];
      });
      return (await Promise.all(answers)).flat();
    },
  };
}
