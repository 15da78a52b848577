import { RemoteError } from '../wire/errors.ts';
import { historyRecords } from './chunk-runs.ts';
import type { Session } from './session.ts';
import type { SessionStore } from './session-store.ts';

type Address =
  | { kind: 'session'; sessionId: string }
  | { kind: 'subagent'; parentSessionId: string; childSessionId: string; mode: string };

export interface HistoryRequest {
  address: Address;
  maxMessages?: number;
  throughSeq?: number;
  beforeSeq?: number;
}

export const addressedId = (address: Address) =>
  address.kind === 'session' ? address.sessionId : address.childSessionId;

function resolve(store: SessionStore, address: Address) {
  const session = store.get(addressedId(address));
  const { origin, parentSession } = session.header;
  if (address.kind === 'session') {
    if (origin !== 'subagent') return session;
    throw new RemoteError('session/agent-busy', 'subagent Sessions require their durable parent address', {
      reason: 'use subagent delivery for this child session',
    });
  }
  const mode = session.projections.values.subagent?.mode;
  if (mode && parentSession === address.parentSessionId && address.mode === mode) return session;
  throw new RemoteError('subagent/unauthorized', 'subagent does not match the supplied address', {
    childSessionId: address.childSessionId,
  });
}

function paginate(session: Session, request: Omit<HistoryRequest, 'address'>) {
  const { throughSeq = session.cursor, beforeSeq = throughSeq + 1, maxMessages = 50 } = request;
  if (
    ![throughSeq + 1, beforeSeq, maxMessages - 1].every((value) => Number.isSafeInteger(value) && value >= 0)
  ) {
    throw new RemoteError('gateway/bad-request', 'throughSeq, beforeSeq or maxMessages is out of range');
  }
  if (throughSeq > session.cursor) {
    const message = `session page through seq ${throughSeq} is past cursor ${session.cursor}`;
    throw new RemoteError('gateway/bad-request', message);
  }
  const events = session.events.slice(0, Math.min(throughSeq + 1, beforeSeq));
  const oldest = events
    .filter(({ type }) => type === 'user/message' || type === 'assistant/message')
    .at(-maxMessages);
  const cut = oldest?.sourceEventSeqs?.[0] ?? oldest?.seq ?? 0;
  return { records: historyRecords(events.slice(cut)), hasMore: cut > 0 };
}

export const readPage = (store: SessionStore, request: HistoryRequest) =>
  paginate(resolve(store, request.address), request);

export async function* follow(store: SessionStore, request: HistoryRequest, signal: AbortSignal) {
  const session = resolve(store, request.address);
  const live = session.live.listen(signal);
  yield {
    type: 'snapshot',
    header: { version: 0, ...session.header },
    cursor: session.cursor,
    ...paginate(session, { maxMessages: request.maxMessages }),
    projections: session.projected(),
  };
  if (request.address.kind === 'session') store.wake(session);
  for await (const event of live) yield { type: 'event', event };
}
