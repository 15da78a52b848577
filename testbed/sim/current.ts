import type { Session, Sessions } from '../../lib/dsh/client.ts';
import { serveMux } from '../stand-in/host/mux.ts';
import { toWireError } from '../stand-in/wire/errors.ts';
import { createWorld, type WorldOptions } from './world.ts';

interface RealSession extends Session {
  events?: { restart(): void };
  eventSource: { getSnapshot(): { entries: { event: { seq: number } }[] } };
}

/** dsh's real session client and the stand-in host, connected and with nothing open yet. */
export async function currentWorld(options: WorldOptions) {
  let sessionId = '';
  const world = await createWorld('current', options, ({ backend }) => {
    sessionId = backend.store.create({}).id;
    return {
      serve: (_path, socket) => serveMux(socket, backend),
      call: (method, payload) =>
        backend.gateway.call(method, payload).then(
          (value) => ({ ok: true, value: backend.faults.onResult(method, value) }),
          (error) => ({ ok: false, error: toWireError(error) }),
        ),
    };
  });
  const log = world.backend.store.get(sessionId);
  const sessions = world.service<Required<Sessions>>('sessions');
  const view = () => sessions.binding(sessionId)?.session as RealSession;
  const emit = () => log.append('step/start', { turn: 1, step: log.events.length });
  emit();
  await world.timeUntil(() => sessions.list.getSnapshot().phase === 'ready');
  await world.pass(3000);

  return {
    ...world,
    log,
    view,
    /** Logs one more event on the host. */
    emit,
    open: () => sessions.open(sessionId),
    setRunning(running: boolean) {
      log.run = running ? { stop: new AbortController(), done: Promise.resolve() } : undefined;
      world.backend.hub.emit('api-session/status', sessionId, running);
    },
    isUpToDate: () =>
      view().openState === 'open' &&
      view().eventSource.getSnapshot().entries.at(-1)?.event.seq === log.cursor,
    opens: () =>
      world.backend.received.filter(({ type, endpoint }) => type === 'open' && endpoint === 'session/follow'),
  };
}

export type CurrentWorld = Awaited<ReturnType<typeof currentWorld>>;
