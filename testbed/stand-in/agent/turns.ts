import { randomUUID } from 'node:crypto';
import type { Core } from '../host/core.ts';
import type { Session } from '../host/session.ts';
import { type Block, type Message, type TurnEnd, textOf } from '../wire/session-events.ts';
import { requestReply } from './attempts.ts';
import { runTool } from './tools.ts';

const INBOX = 'agent/inbox/spliced';

export function enqueue(core: Core, session: Session, content: Block[], rpcId?: string) {
  const message: Message = {
    id: randomUUID(),
    role: 'user',
    content,
    source: { kind: 'user', ...(rpcId && { rpcId }) },
  };
  const start = session.queue.push(message) - 1;
  session.append(INBOX, { target: 'next-turn', start, inserted: [message] });
  if (!session.run) startRun(core, session);
}

/** Runs turns until the queue is empty. A turn that fails or is stopped strands the prompts behind it. */
export function startRun(core: Core, session: Session) {
  const stop = new AbortController();
  const run = async () => {
    let end: TurnEnd;
    do end = await runTurn(core, session, stop.signal);
    while (end.kind === 'completed' && session.queue.length > 0);
    session.run = undefined;
    core.hub.emit('api-session/status', session.id, false);
  };
  core.hub.emit('api-session/status', session.id, true);
  session.run = { stop, done: run() };
}

async function runTurn(core: Core, session: Session, stop: AbortSignal) {
  const turn = (session.latest('turn/start')?.data.turn ?? 0) + 1;
  session.append('turn/start', { turn });
  const prompt = session.queue.shift();
  if (prompt) session.append(INBOX, { target: 'next-turn', start: 0, removedCount: 1, inserted: [] });
  let reason: TurnEnd | undefined;
  for (let number = 1; !reason; number++) {
    const step = { core, session, place: { turn, step: number }, stop };
    session.append('step/start', step.place);
    if (prompt && number === 1) logPrompt(session, prompt);
    const { content, failure } = await requestReply(step);
    const calls = content.filter((block) => block.type === 'tool-call');
    for (const call of calls) await runTool(step, call);
    session.append('step/end', step.place);
    if (stop.aborted) reason = { kind: 'aborted', reason: stop.reason };
    else if (failure) reason = { kind: 'error', error: failure };
    else if (calls.length === 0) reason = { kind: 'completed' };
  }
  if (reason.kind === 'error') core.hub.emit('api-session/error', session.id, reason.error.message);
  session.append('turn/end', { turn, reason });
  return reason;
}

function logPrompt(session: Session, prompt: Message) {
  const { seq } = session.say('user/message', { ...prompt });
  const title = textOf(prompt.content).slice(0, 40);
  if (!title || session.projections.values.title !== null) return;
  session.append('session/title', { title, messageSeqs: [seq], source: { kind: 'fallback' } });
}
