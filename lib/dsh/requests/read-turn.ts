import type { Host } from '../host.ts';
import type { SessionRow } from '../schemas.ts';
import { hasActiveGoal } from './goal.ts';
import { foldEvent, NO_TURN, type Turn } from './turn.ts';

/** Enough for a prompt, the context that dsh adds to it, and the answer before. */
const TAIL_MESSAGES = 3;
const OLDER = { pages: 4, messages: 25 };

/** Whether earlier events could tell more of the turn: its start, its model, or whether it stopped a goal. */
export const isPartial = (turn: Turn, session: SessionRow): boolean =>
  !turn.isWhole || !turn.route || (hasActiveGoal(session) && turn.wasGoalArmed === undefined);

/**
 * Reads a session's newest turn from the end of its log. With `whole`, it reads further back while the turn
 * is partial, within a bound.
 */
export async function readTurn(host: Host, session: SessionRow, whole = false): Promise<Turn> {
  let { events, hasMore } = await host.readPage(session, { maxMessages: TAIL_MESSAGES });
  let turn = events.reduce(foldEvent, NO_TURN);
  const lacks = () => turn.number === undefined || (whole && isPartial(turn, session));
  for (let page = 0; page < OLDER.pages && hasMore && lacks(); page++) {
    const older = await host.readPage(session, { beforeSeq: events[0]?.seq, maxMessages: OLDER.messages });
    events = [...older.events, ...events];
    hasMore = older.hasMore;
    turn = events.reduce(foldEvent, NO_TURN);
  }
  return turn;
}

/** A fork's log begins with a copy of its parent's, failures included. */
export async function isInherited(
  host: Host,
  { end, seeded }: Turn,
  parent: SessionRow | undefined,
): Promise<boolean> {
  if (!end || !seeded) return false;
  if (seeded === 'inherited' || !parent) return seeded === 'inherited';
  // A parent whose log is shorter refuses the read.
  const page = await host.readPage(parent, { beforeSeq: end.seq + 1, maxMessages: 1 }).catch(() => undefined);
  return !!page?.events.some(({ seq, time }) => seq === end.seq && time === end.time);
}
