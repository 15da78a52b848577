import * as v from 'valibot';
import { Count, Id } from '../../messages/fields.ts';
import type { Host } from '../host.ts';
import { invoke } from '../invoke.ts';
import type { SessionRow } from '../schemas.ts';
import type { Turn } from './turn.ts';

const ActiveGoal = v.object({
  goal: v.object({ id: Id, revision: Count, phase: v.literal('active'), maxGoalRounds: Count }),
  roundsStarted: Count,
});

export interface GoalRef {
  id: string;
  revision: number;
}

export const hasActiveGoal = ({ projections }: SessionRow): boolean =>
  v.is(ActiveGoal, projections?.values.goal);

/** dsh disarms a goal at any failure. Returns the goal that the failure of `turn` stopped, if it has rounds left. */
export function findStoppedGoal(turn: Turn, { projections }: SessionRow): GoalRef | undefined {
  const projection = projections?.values.goal;
  if (!turn.end || turn.wasGoalArmed === false || !v.is(ActiveGoal, projection)) return;
  const { id, revision, maxGoalRounds } = projection.goal;
  return projection.roundsStarted < maxGoalRounds ? { id, revision } : undefined;
}

/** Starts the goal's next round. The host refuses a second call, since the first changes the revision. */
export const resumeGoal = (host: Host, sessionId: string, ref: GoalRef) =>
  invoke(host, 'resumeGoal', { sessionId, ref }, v.unknown());
