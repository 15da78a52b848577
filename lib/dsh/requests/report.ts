import * as v from 'valibot';
import { safeFailure } from '../../requests/failure.ts';
import { type FailedTurn, Route, type SessionFacts } from '../../requests/turn.ts';
import { titleOf } from '../projections.ts';
import { isSubagent, type SessionRow } from '../schemas.ts';
import { findStoppedGoal } from './goal.ts';
import type { Turn } from './turn.ts';

const Subagent = v.object({ mode: v.string(), label: v.optional(v.string()) });
const Selection = v.object({ lastUsed: Route });

export function sessionFactsOf(
  { sessionId, origin, parentSessionId, projections }: SessionRow,
  turn?: Turn,
): SessionFacts {
  const { subagent: described, modelSelection } = projections?.values ?? {};
  const subagent = [described, turn?.descriptor].find((entry) => v.is(Subagent, entry));
  return {
    sessionId,
    title: subagent?.label ?? turn?.title ?? titleOf(projections),
    route: turn?.route ?? (v.is(Selection, modelSelection) ? modelSelection.lastUsed : undefined),
    subagent:
      origin === 'subagent' && parentSessionId
        ? { parentId: parentSessionId, continuable: subagent?.mode !== 'one-shot' }
        : undefined,
  };
}

/**
 * Older hosts take an empty prompt for a message, so it is sent only where the host names this failure, and never
 * to a subagent.
 */
export function isSeamless({ end, queue }: Turn, session: SessionRow): boolean {
  const isNamed = !!end && session.projections?.values.conversationContinuation === end.seq;
  return isNamed && !isSubagent(session) && queue.length === 0;
}

export function failedTurnOf(turn: Turn, session: SessionRow): FailedTurn | undefined {
  if (!turn.end) return;
  const { attempts, retries, compactions } = turn.request;
  return {
    ...turn.end,
    failure: safeFailure(turn.end.failure),
    attempts,
    retries,
    compactions,
    stranded: turn.queue.length,
    seamless: isSeamless(turn, session),
    resumesGoal: findStoppedGoal(turn, session) && true,
  };
}
