import type { MuxSocket } from '../stand-in/host/mux.ts';
import { createWorld, type WorldOptions } from './world.ts';

const sessionId = 'session-1';
const DESCRIPTION = { version: '0.0.1', cwd: '/', home: '/', attachedSessions: 1, canOpenPath: false };

interface Frame {
  payload: { lastSeq?: number; event?: { seq: number } };
}

/** The pinned dsh's real connection loop, and a host that has only the two sockets and one session. */
export async function legacyWorld(options: WorldOptions) {
  const listeners = { '/api/events.mux': new Set<MuxSocket>(), '/api/events.host': new Set<MuxSocket>() };
  let lastSeq = 0;
  let seenSeq = -1;
  let running = false;
  const frame = (type: string, fields: object) =>
    JSON.stringify({
      type: 'server-request',
      rpcId: 'id',
      method: type,
      payload: { type, sessionId, ...fields },
    });

  const world = await createWorld('legacy', options, () => ({
    serve(path, socket) {
      const sockets = listeners[path as keyof typeof listeners];
      sockets.add(socket);
      if (path.endsWith('mux')) socket.send(frame('session/subscribed', { lastSeq }));
      return { receive: () => socket.close(1008, 'downlink only'), closed: () => sockets.delete(socket) };
    },
    call: async () => ({ ok: true, value: DESCRIPTION }),
  }));

  // The part of dsh's runtime that the page script looks at, under the id that it looks for.
  const list = {
    getSnapshot: () => ({ current: undefined, byId: { [sessionId]: { running } } }),
    subscribe: () => () => {},
  };
  const runtime = {
    id: '@deepseek-ai/dsh-client-runtime',
    factory: () => ({ apply: (_context: unknown) => {} }),
  };
  (world.tab.window.__ModuleLoader__ as { load(entry: object): void }).load(runtime);
  runtime.factory().apply({ root: { get: (name: string) => name === 'sessions' && { list, binding() {} } } });

  world.service<{ start(sinks: object): void }>('connection').start({
    onMuxEnvelope({ payload }: Frame) {
      seenSeq = payload.lastSeq ?? payload.event?.seq ?? seenSeq;
    },
  });
  await world.timeUntil(() => seenSeq === lastSeq);
  await world.pass(3000);

  return {
    ...world,
    emit(type = 'step/start') {
      const event = { type, seq: ++lastSeq, time: Date.now(), data: {} };
      for (const socket of listeners['/api/events.mux']) socket.send(frame('session/event', { event }));
    },
    setRunning(value: boolean) {
      running = value;
      for (const socket of listeners['/api/events.host'])
        socket.send(frame('host/session-status', { running }));
    },
    isUpToDate: () => seenSeq === lastSeq,
  };
}
