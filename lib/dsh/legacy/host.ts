import * as v from 'valibot';
import { Id } from '../../messages/fields.ts';
import { Emitter } from '../../util/emitter.ts';
import { Capabilities } from '../capabilities.ts';
import type { Host, HostNotice } from '../host.ts';
import type { HostCall } from '../http.ts';
import { invoke, type Transport } from '../invoke.ts';
import { DshEvent, listOf } from '../schemas.ts';
import { listSessions, readProjections } from '../sessions.ts';

/** A signal whose arguments are all the archived sessions. */
export const ARCHIVE_CHANGED = 'host/archived-sessions-changed';

const History = v.object({
  events: listOf(v.object({ event: DshEvent })),
  hasMore: v.boolean(),
});

const Frame = v.object({
  payload: v.variant('type', [
    v.object({ type: v.literal('session/event'), sessionId: Id, event: DshEvent }),
    v.object({
      type: v.literal('session/projection'),
      sessionId: Id,
      key: Id,
      value: v.unknown(),
      seq: v.number(),
    }),
    v.object({
      type: v.picklist(['host/session-added', 'host/session-removed', 'host/agent-error']),
      sessionId: Id,
    }),
    v.object({ type: v.literal('session/queue'), sessionId: Id, items: v.array(v.unknown()) }),
    v.object({ type: v.literal('host/remote-event'), event: Id, args: v.array(v.unknown()) }),
    v.object({ type: v.literal(ARCHIVE_CHANGED), archivedSessionIds: v.array(v.string()) }),
    v.object({ type: v.literal('host/session-status'), sessionId: Id, running: v.boolean() }),
  ]),
});

function noticeOf({ payload }: v.InferOutput<typeof Frame>): HostNotice {
  if (payload.type === 'host/remote-event')
    return { kind: 'signal', name: payload.event, args: payload.args };
  if (payload.type === ARCHIVE_CHANGED)
    return { kind: 'signal', name: payload.type, args: payload.archivedSessionIds };
  const { sessionId } = payload;
  switch (payload.type) {
    case 'session/event':
      return { kind: 'event', sessionId, event: payload.event };
    case 'session/queue':
      return { kind: 'queue', sessionId, items: payload.items };
    case 'host/session-removed':
      return { kind: 'unloaded', sessionId };
    case 'host/agent-error':
      return { kind: 'error', sessionId };
    case 'session/projection':
      return { kind: 'projection', sessionId, key: payload.key, value: payload.value, seq: payload.seq };
    case 'host/session-added':
      return { kind: 'added', sessionId };
    case 'host/session-status':
      return { kind: 'running', sessionId, running: payload.running };
  }
}

/** dsh 0.1.0 and 0.1.1. */
export function legacyHost(call: HostCall): Host {
  const notices = new Emitter<[HostNotice]>();
  const transport: Transport = { wire: 'legacy', call, capabilities: new Capabilities('legacy') };

  return {
    ...transport,
    notices,
    accept(frame) {
      const parsed = v.safeParse(Frame, frame);
      if (parsed.success) notices.emit(noticeOf(parsed.output));
    },
    listSessions: () => listSessions(transport),
    readProjections: ({ sessionId }) => readProjections(transport, sessionId),
    async readPage({ sessionId }, { signal, ...page }) {
      const request = { address: { sessionId }, ...page };
      const { events, hasMore } = await invoke(transport, 'readHistory', request, History, signal);
      return { events: events.map(({ event }) => event), hasMore };
    },
  };
}
