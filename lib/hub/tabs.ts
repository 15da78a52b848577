import * as v from 'valibot';
import { Limitations } from '../messages/limitations.ts';
import { PageStatus } from '../messages/page-status.ts';
import { type Call, callerOver, NoInput } from '../messages/rpc.ts';
import type { TabProcedures } from '../tab/procedures.ts';
import { serialized } from '../util/async.ts';
import { fromAnyone, fromTab, maySee, type TabCaller } from './access.ts';
import type { HubPlatform } from './platform.ts';

const TabStatus = v.object({ ...PageStatus.entries, limitations: v.optional(Limitations) });

export interface DshTab extends TabCaller {
  status: v.InferOutput<typeof TabStatus>;
  reportedAt: number;
}

/** What views subscribe to. They ask again when it changes. */
export const TOPICS = ['settings', 'tabs', 'inbox', 'policy', 'usage', 'sites'] as const;
export type Topic = (typeof TOPICS)[number];

export const changed = (topic: Topic) => ({ call: 'changed', input: { topic } });

/** The dsh tabs that are open now, and the way to reach them and the extension's own pages. */
export function createTabs(platform: HubPlatform) {
  const list = async () => ((await platform.transient.get('tabs')) ?? []) as DshTab[];

  /** Gives whether the tab was missing from the list. */
  const replace = serialized(async (tabId: number, next?: DshTab) => {
    const tabs = await list();
    const others = tabs.filter((tab) => tab.tabId !== tabId);
    const wasMissing = others.length === tabs.length;
    if (next || !wasMissing) {
      await platform.transient.set('tabs', next ? [...others, next] : others);
      platform.sendToExtensionPages(changed('tabs'));
      // The tab's own views read its limitations from this list too.
      const before = tabs.find((tab) => tab.tabId === tabId)?.status.limitations ?? [];
      if (next && JSON.stringify(next.status.limitations ?? []) !== JSON.stringify(before))
        callerOf(next)('changed', { topic: 'tabs' }).catch(() => {});
      // A host's retry settings are read through its tabs.
      if (!next) platform.sendToExtensionPages(changed('policy'));
    }
    return wasMissing;
  });
  const forget = async (tabId: number) => void (await replace(tabId));

  /** A tab id outlives a navigation, so each call names the origin that it is meant for. */
  const callerOf = ({ tabId, origin }: TabCaller): Call<TabProcedures> =>
    callerOver(async (request) => {
      const sentAt = Date.now();
      try {
        return await platform.sendToTab(tabId, { ...request, origin });
      } catch (error) {
        // A tab that crashed or was discarded said no goodbye. One that was reloaded has reported since.
        if ((await list()).some((tab) => tab.tabId === tabId && tab.reportedAt < sentAt)) await forget(tabId);
        throw error;
      }
    });

  return {
    list,
    forget,
    callerOf,

    /** Tells every view, or with `origin` only that host's tabs and the extension's pages. */
    async announce(topic: Topic, origin?: string): Promise<void> {
      platform.sendToExtensionPages(changed(topic));
      for (const tab of await list()) {
        if (origin === undefined || tab.origin === origin)
          callerOf(tab)('changed', { topic }).catch(() => {});
      }
    },

    procedures: {
      'tabs.report': fromTab(TabStatus, async (status, tab) => ({
        missedNews: await replace(tab.tabId, { ...tab, status, reportedAt: Date.now() }),
      })),
      'tabs.leave': fromTab(NoInput, (_input, { tabId }) => forget(tabId)),
      'tabs.list': fromAnyone(NoInput, async (_input, caller) =>
        (await list()).filter(({ origin }) => maySee(caller, origin)),
      ),
    },
  };
}

export type Tabs = ReturnType<typeof createTabs>;
