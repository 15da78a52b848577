import type { LoggedEvent } from '../host.ts';
import { type Driver, post, untilIdle } from './rpc.ts';

interface HistoryPage {
  events: { event: LoggedEvent }[];
  hasMore: boolean;
}

/** Drives a host on the legacy wire over its HTTP API. New sessions open in the folder `workspace`. */
export function legacyDriver(origin: string, workspace: string): Driver {
  const call = <Result>(method: string, payload: object) => post<Result>(origin, method, payload);

  async function events(sessionId: string, beforeSeq?: number): Promise<LoggedEvent[]> {
    const page = await call<HistoryPage>('session.history', { sessionId, beforeSeq });
    const newest = page.events.map(({ event }) => event);
    return page.hasMore ? [...(await events(sessionId, newest[0]?.seq)), ...newest] : newest;
  }

  return {
    wire: 'legacy',
    call,
    events: (sessionId) => events(sessionId),
    readOutput: async (sessionId, eventCount) => JSON.stringify((await events(sessionId)).slice(eventCount)),
    async createSession(title) {
      const created = await call<{ workspace: { workspaceId: string } }>('workspace.create', {
        path: workspace,
      });
      const { workspaceId } = created.workspace;
      const { sessionId } = await call<{ sessionId: string }>('session.create', { workspaceId });
      if (title) await call('session.rename', { sessionId, title });
      return sessionId;
    },
    async prompt(sessionId, text) {
      await call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] });
    },
    idle: (sessionId) => untilIdle(sessionId, () => call('session.list', {})),
    async cancel(sessionId) {
      await call('session.cancel', { sessionId });
    },
    fork: async (sessionId) => (await call<{ sessionId: string }>('session.fork', { sessionId })).sessionId,
  };
}
