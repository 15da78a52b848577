import { HostRefusal } from '../../dsh/http.ts';
import { isUnavailable } from '../../dsh/invoke.ts';
import { titleOf } from '../../dsh/projections.ts';
import { isSubagent, type SessionRow } from '../../dsh/schemas.ts';
import { redact } from '../../requests/redact.ts';
import type { Cursor } from '../../usage/reading.ts';
import { MAX_NAME_LENGTH, type SessionInfo } from '../../usage/row.ts';
import type { HostConnection } from '../connection.ts';
import type { LogReader } from './log-reader.ts';
import type { Recorder } from './recorder.ts';

export function infoOf(session: SessionRow): SessionInfo {
  const { sessionId, cwd, parentSessionId, projections } = session;
  const title = titleOf(projections);
  return {
    sessionId,
    title: title && redact(title).slice(0, MAX_NAME_LENGTH),
    workspace: cwd?.slice(-MAX_NAME_LENGTH),
    parentId: parentSessionId,
    isSubagent: isSubagent(session),
  };
}

/** What the hub needs in order to tell whether a session has changed. */
export function listingOf({ sessionId, updatedAt, running, projections }: SessionRow, isTouched: boolean) {
  return { sessionId, updatedAt, lastSeq: projections?.asOfSeq, isActive: running || isTouched };
}

/** `damaged`: the host said no, and trying again soon will not help. */
export type ReadOutcome = 'read' | 'damaged' | 'failed';

/** It resolves when the host has answered, and `stored` when the rows are in the ledger, or rejects if they are not. */
export type SessionReader = (
  listed: SessionRow,
  cursor: Cursor | undefined,
) => Promise<{ stored: Promise<ReadOutcome> }>;

/**
 * Reads what is new in a session's log. Live counting is this too, prompted by a notice: the events that a page
 * gets have gaps, and the log has none.
 */
export function sessionReader(
  { sessions, page, signal }: HostConnection,
  logs: LogReader,
  recorder: Recorder,
): SessionReader {
  return async (listed, cursor) => {
    const session = () => infoOf(sessions.get(listed.sessionId) ?? listed);
    try {
      const writes = (await logs.read(listed, cursor)).map(({ isLast, ...stretch }) => {
        const completeAt = Math.max(listed.updatedAt, stretch.cursor?.time ?? 0);
        return recorder.record({
          session: session(),
          ...stretch,
          completeAt: isLast && !listed.running ? completeAt : undefined,
        });
      });
      return { stored: Promise.all(writes).then(() => 'read') };
    } catch (error) {
      // A lost link is no fault of this session's, and the next connection looks at all of them again.
      if (signal.aborted || !page.isLive.peek()) throw error;
      const code = error instanceof HostRefusal ? error.code.slice(0, MAX_NAME_LENGTH) : '';
      const failure = {
        code: code || 'unreachable',
        refused: !!code && !code.startsWith('http/') && !isUnavailable(error),
      };
      const noted = recorder.record({ session: session(), rows: [], failure });
      return { stored: noted.then(() => (failure.refused ? 'damaged' : 'failed')) };
    }
  };
}
