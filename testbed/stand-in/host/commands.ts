import { enqueue } from '../agent/turns.ts';
import { RemoteError } from '../wire/errors.ts';
import type { Block, Route } from '../wire/session-events.ts';
import type { Core } from './core.ts';
import { PROVIDERS } from './providers.ts';

export interface SessionRequest {
  sessionId: string;
}

function wake({ store }: Core, sessionId: string) {
  const session = store.get(sessionId);
  if (session.header.origin !== 'subagent') return store.wake(session);
  const reason = 'use subagent delivery for this child session';
  throw new RemoteError('session/agent-busy', `session "${sessionId}" is owned by subagent routing`, {
    reason,
  });
}

export function prompt(core: Core, request: SessionRequest & { requestId: string; content: Block[] }) {
  const { sessionId, requestId, content } = request;
  enqueue(core, wake(core, sessionId), content, requestId);
  return { accepted: true };
}

export function cancel({ store }: Core, { sessionId }: SessionRequest) {
  const session = store.get(sessionId);
  if (!session.awake)
    throw new RemoteError('session/not-found', `session "${sessionId}" not found`, { sessionId });
  session.run?.stop.abort({ kind: 'user' });
  return { accepted: true };
}

export function rename(core: Core, { sessionId, title }: SessionRequest & { title: string }) {
  const { seq } = wake(core, sessionId).append('session/title', {
    title,
    messageSeqs: [],
    source: { kind: 'user' },
  });
  return { title, seq };
}

export function fork({ store }: Core, { sessionId, atSeq }: SessionRequest & { atSeq?: number }) {
  const { events, header } = store.get(sessionId);
  const ends = events.filter(({ type }) => type === 'turn/end');
  const end =
    atSeq === undefined || atSeq >= events.length ? ends.at(-1) : ends.find(({ seq }) => seq >= atSeq);
  if (!end) {
    const message = `session "${sessionId}" has no completed turn to fork from`;
    throw new RemoteError('session/fork-unavailable', message, { sessionId });
  }
  const seedLength =
    events.find(({ type, seq }) => type === 'turn/start' && seq > end.seq)?.seq ?? events.length;
  const facts = { cwd: header.cwd, parentSession: sessionId, seedLength };
  return { sessionId: store.create(facts, events.slice(0, seedLength)).id };
}

/** As in dsh, the choice also becomes the host's default. */
export function selectModel(
  core: Core,
  { sessionId, provider, model, reasoningEffort }: SessionRequest & Route,
) {
  const session = wake(core, sessionId);
  if (!PROVIDERS.some((known) => known.provider === provider)) {
    throw new RemoteError('session/model-unavailable', `no adapter serves "${provider}"`, {
      provider,
      model,
    });
  }
  const selected = { provider, model, ...(reasoningEffort && { reasoningEffort }) };
  session.append('model/selection', selected);
  core.settings.defaultRoute = selected;
  return { selected };
}
