import { MAX_IN_SNAPSHOT } from '../../lib/companion/protocol.ts';
import { isByUser } from '../../lib/dsh/requests/queue.ts';
import { mapChunks } from '../chunks.ts';
import type { Core } from '../core.ts';
import {
  type Chunk,
  type EndedStep,
  endsWell,
  isChat,
  type RawFailure,
  type Recovery,
  type Step,
} from '../dsh.ts';
import { EventEvidence, FAILURE_EVENT, type RequiredEvent } from '../evidence.ts';
import { createDecisions } from './decisions.ts';
import { Fallbacks } from './fallbacks.ts';
import { type HoldFacts, Holds } from './holds.ts';
import { ModelChoice } from './model-choice.ts';
import { startPacing } from './pacing.ts';
import { createRecovery } from './recovery.ts';
import { type Request, Turn } from './turn.ts';
import { Waits } from './waits.ts';

const OUTERMOST = { prepend: true };
const REQUIRED_EVENTS: RequiredEvent[] = [
  'agent/status',
  'agent/inbox/claimed',
  'agent/request',
  'llm/stream',
  FAILURE_EVENT,
];

/** Joins dsh's request hooks to holds, waits and fallbacks. A fault in one of them leaves dsh's own result. */
export function startRequests(core: Core) {
  const { ctx, settings, lifetime } = core;
  const hook = core.hook('requests');
  const evidence = new EventEvidence(hook, core.turnEndings, REQUIRED_EVENTS);
  const choice = new ModelChoice(core);
  const holds = new Holds(core);
  const waits = new Waits(core);
  const fallbacks = new Fallbacks(core, choice);
  const recovery = createRecovery(core, { holds, waits, fallbacks });
  const turns = new Map<string, Turn>();
  /** For each session, how much of the cap its next turn has used if that is a Continue. */
  const carried = new Map<string, number>();
  const watchedSignals = new WeakSet<AbortSignal>();

  function endTurn(sessionId: string) {
    const turn = turns.get(sessionId);
    turns.delete(sessionId);
    turn?.fared.emit(false);
    if (turn?.mayBeContinued) carried.set(sessionId, turn.added + 1);
    hook.attempt(() => turn?.router.endTurn());
  }

  function handleIdle(sessionId: string) {
    const turn = turns.get(sessionId);
    const resume = turn?.resume;
    if (!turn || !resume) return endTurn(sessionId);
    turn.advance();
    // After dsh's other listeners have seen the agent idle, and before a parent that waits for it goes on.
    Promise.resolve()
      .then(resume)
      .catch((error) => hook.fail(error) ?? endTurn(sessionId));
  }

  function turnOf(step: Step): Turn {
    const { id } = step.agent.session;
    if (!watchedSignals.has(step.signal)) {
      watchedSignals.add(step.signal);
      // dsh leaves a background subagent running when its parent is stopped.
      step.signal.addEventListener('abort', () =>
        hook.attempt(() => stopHeld(({ ancestors }) => ancestors.includes(id))),
      );
    }
    const known = turns.get(id);
    if (known?.number === step.turn) return known;
    endTurn(id);
    const turn = new Turn(step, settings);
    turn.added = carried.get(id) ?? 0;
    carried.delete(id);
    turns.set(id, turn);
    return turn;
  }

  async function recover(
    step: EndedStep,
    failure: RawFailure,
    next: () => Promise<Recovery>,
  ): Promise<Recovery> {
    const conclude = hook.attempt(() => {
      const { id } = step.agent.session;
      const turn = turns.get(id);
      if (!turn?.request) return;
      evidence.recordFailure(id);
      hook.steppedIn();
      return recovery.prepare(step, failure, turn, turn.request);
    });
    const byDsh = await next();
    return conclude ? conclude(byDsh).catch((error) => hook.fail(error) ?? byDsh) : byDsh;
  }

  function observed(sessionId: string, turn: Turn, request: Request, chunks: AsyncIterable<Chunk>) {
    return mapChunks(chunks, (chunk) => {
      if (chunk.type === 'finish') {
        if (endsWell(chunk)) fallbacks.answered(sessionId, request);
        turn.fared.emit(endsWell(chunk));
      } else if (chunk.type !== 'usage' && !request.outputBegan) {
        request.outputBegan = true;
        turn.fared.emit(true);
      }
      return chunk;
    });
  }

  /** Stops a held session as its own Stop would. */
  function stopHeld(matches: (facts: HoldFacts) => boolean) {
    for (const { facts } of [...holds.open.values()].filter((hold) => matches(hold.facts))) {
      ctx.get('agents')?.get(facts.sessionId)?.cancel({ kind: 'user' }, { keepInbox: true });
    }
  }

  hook.attempt(() => {
    ctx.on(
      'agent/request',
      async (step, next) => {
        evidence.record('agent/request');
        const proposed = await next();
        return hook.attempt(() => turnOf(step).begin(step, proposed, choice.picks)) ?? proposed;
      },
      OUTERMOST,
    );
    ctx.on('llm/stream', (call, next) => {
      evidence.record('llm/stream');
      if (!isChat(call)) return next();
      const turn = turns.get(call.sessionId);
      return turn?.request ? observed(call.sessionId, turn, turn.request, next()) : next();
    });
    ctx.on('agent/request-error', (step, next) => recover(step, step.failure, next), OUTERMOST);
    ctx.on(
      'agent/request-finish',
      (step, next) => {
        evidence.record(FAILURE_EVENT);
        // Any answer but `next()` to a reply that did not fail would discard it.
        const failure = hook.attempt(() => step.reason.failure);
        return failure ? recover(step, failure, next) : next();
      },
      OUTERMOST,
    );
    ctx.on('agent/status', ({ agent, status }) => {
      evidence.record('agent/status');
      if (status !== 'running') handleIdle(agent.session.id);
    });
    ctx.on('agent/inbox/claimed', ({ agent: { session }, message, turn }) => {
      evidence.record('agent/inbox/claimed');
      // A queued prompt starts its turn with no idle state between, and dsh reads the selection next.
      if (turn > (turns.get(session.id)?.number ?? turn)) endTurn(session.id);
      if (isByUser(message)) carried.delete(session.id);
    });
    // Archiving is how a user deletes a session, and dsh leaves that one running too.
    ctx.on('domain/changed', () =>
      setImmediate(() =>
        hook.attempt(() => {
          const archived = ctx.get('workspaceRegistry')?.archivedSessionIds;
          stopHeld(({ sessionId, ancestors }) =>
            [sessionId, ...ancestors].some((id) => archived?.includes(id)),
          );
        }),
      ),
    );
    choice.picked.on((route) => {
      for (const turn of turns.values()) turn.router.handlePick(route);
    }, lifetime);
    lifetime.addEventListener('abort', () => {
      for (const sessionId of turns.keys()) endTurn(sessionId);
    });
  });
  startPacing(core, waits);

  return {
    ...createDecisions(core, holds, choice),
    acknowledge({ id }: { id: string }) {
      fallbacks.acknowledge(id);
      return null;
    },
    state: () => ({
      holds: [...holds.open.values()].slice(0, MAX_IN_SNAPSHOT).map((hold) => hold.view()),
      waits: waits.list().slice(0, MAX_IN_SNAPSHOT),
      fallbacks: fallbacks.notices,
      ended: recovery.ended,
    }),
  };
}
