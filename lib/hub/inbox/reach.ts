import type { Call } from '../../messages/rpc.ts';
import type { TabProcedures } from '../../tab/procedures.ts';
import { sleep, within } from '../../util/async.ts';
import type { HubContext } from '../context.ts';

const ANSWER_MS = 3000;
const NEW_TAB = { tries: 60, everyMs: 250 };

export interface ReadyTab {
  tabId: number;
  call: Call<TabProcedures>;
}

/** Finds the one tab that acts on a host. */
export function createReach({ platform, tabs }: HubContext) {
  const opening = new Map<string, Promise<ReadyTab | undefined>>();

  /** The first tab to say that its link is live. A frozen one says nothing. */
  async function find(origin: string): Promise<ReadyTab | undefined> {
    const answers = (await tabs.list())
      .filter((tab) => tab.origin === origin)
      .map(async (tab) => {
        const call = tabs.callerOf(tab);
        if (await call('requests.isReady', {})) return { tabId: tab.tabId, call };
        throw new Error('Not connected');
      });
    return within(
      ANSWER_MS,
      Promise.any(answers).catch(() => undefined),
    );
  }

  async function openAndWait(origin: string, active: boolean): Promise<ReadyTab | undefined> {
    await platform.openTab(`${origin}/`, { active });
    for (let tries = 0; tries < NEW_TAB.tries; tries++) {
      await sleep(NEW_TAB.everyMs);
      const tab = await find(origin);
      if (tab) return tab;
    }
  }

  /** For what the user asked for. Where a tab is there but cut off, another would fare no better. */
  async function findOrOpen(origin: string, active = false): Promise<ReadyTab | undefined> {
    const ready = await find(origin);
    const isCutOff = (await tabs.list()).some((tab) => tab.origin === origin && tab.status.link === 'down');
    if (ready || isCutOff) return ready;
    if (!opening.has(origin))
      opening.set(
        origin,
        openAndWait(origin, active).finally(() => opening.delete(origin)),
      );
    return opening.get(origin);
  }

  return { find, findOrOpen };
}

export type Reach = ReturnType<typeof createReach>;
