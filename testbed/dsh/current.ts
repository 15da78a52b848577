import { once } from 'node:events';
import WebSocket from 'ws';
import type { LoggedEvent } from '../host.ts';
import { type Driver, post, untilIdle } from './rpc.ts';

const WHOLE_HISTORY = 1_000_000;

/** Exchanges the token in `loginUrl` for a cookie. Empty on a host that has no login. */
export async function fetchLoginCookie(loginUrl: URL | string): Promise<string> {
  const login = await fetch(loginUrl, { redirect: 'manual', headers: { connection: 'close' } });
  return login.headers.getSetCookie()[0]?.split(';')[0] ?? '';
}

/** Drives a host on the current wire. New sessions open in the directory `workspace`. */
export async function currentDriver(loginUrl: URL, workspace: string): Promise<Driver> {
  const { origin } = loginUrl;
  const cookie = await fetchLoginCookie(loginUrl);
  const call = <Result>(method: string, args: object) => post<Result>(origin, method, { args }, cookie);
  const command = (name: string, request: object) =>
    call<{ sessionId: string }>(`session/${name}`, { request });

  /** A snapshot is the one read that every release offers. Before 0.2.2 it wakes a cold session. */
  async function readSnapshot(sessionId: string) {
    const socket = new WebSocket(`${origin}/api/remote.mux`, { headers: { cookie } });
    await once(socket, 'open');
    const request = {
      address: { kind: 'session', sessionId },
      maxMessages: WHOLE_HISTORY,
      assistantStream: true,
    };
    socket.send(
      JSON.stringify({
        type: 'open',
        streamId: 'events',
        endpoint: 'session/follow',
        payload: { args: { request } },
      }),
    );
    const [data] = await once(socket, 'message');
    socket.close();
    const frame = JSON.parse(data);
    if (frame.type !== 'item') throw new Error(`session/follow: ${data}`);
    const records: { type: string; event: LoggedEvent }[] = frame.value.records;
    const events = records.filter(({ type }) => type === 'event').map(({ event }) => event);
    return { events, streaming: frame.value.assistantStream };
  }

  return {
    wire: 'current',
    call,
    events: async (sessionId) => (await readSnapshot(sessionId)).events,
    async readOutput(sessionId, eventCount) {
      const { events, streaming } = await readSnapshot(sessionId);
      return JSON.stringify([events.slice(eventCount), streaming]);
    },
    async createSession(title) {
      const created = await call<{ workspace: { workspaceId: string } }>('workspace/create', {
        request: { path: workspace },
      });
      const { sessionId } = await command('create', { workspaceId: created.workspace.workspaceId });
      if (title) await command('rename', { sessionId, title });
      return sessionId;
    },
    async prompt(sessionId, text) {
      const content = [{ type: 'text', text }];
      await command('prompt', { requestId: crypto.randomUUID(), sessionId, mode: 'queue', content });
    },
    idle: (sessionId) => untilIdle(sessionId, () => call('session/list', { _request: {} })),
    async cancel(sessionId) {
      await command('cancel', { sessionId });
    },
    fork: async (sessionId) => (await command('fork', { sessionId })).sessionId,
  };
}
