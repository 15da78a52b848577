import { isSubagent, type SessionRow } from '../../dsh/schemas.ts';
import { type Cursor, MAX_LISTED, PAST_SESSIONS_SWITCH } from '../../usage/reading.ts';
import type { HostConnection } from '../connection.ts';
import { atPace } from './pace.ts';
import type { Recorder } from './recorder.ts';
import { listingOf, type ReadOutcome, type SessionReader } from './session-reader.ts';

/** A sweep over fewer sessions is too short for a progress bar. */
const PROGRESS_FROM = 4;
const RENEW_MS = 8000;

interface Job {
  session: SessionRow;
  cursor: Cursor | undefined;
}

export const newestFirst = (sessions: SessionRow[]) => sessions.toSorted((a, b) => b.updatedAt - a.updatedAt);

export const skipsPastSessions = async (hub: HostConnection['hub']) =>
  (await hub.call('settings.get', {})).off.includes(PAST_SESSIONS_SWITCH);

/** Newest first, but a fork after its parent, whose requests it would otherwise hold for a moment. */
function inReadingOrder(jobs: Job[]): Job[] {
  const byId = new Map(jobs.map((job) => [job.session.sessionId, job]));
  const ordered: Job[] = [];
  const take = (sessionId = '') => {
    const job = byId.get(sessionId);
    if (!job) return;
    byId.delete(sessionId);
    take(job.session.parentSessionId);
    ordered.push(job);
  };
  for (const { session } of jobs) take(session.sessionId);
  return ordered;
}

function isSubagentOf(
  ancestorId: string,
  session: SessionRow,
  sessions: HostConnection['sessions'],
): boolean {
  const line = new Set([session]);
  for (const child of line) {
    if (!isSubagent(child)) return false;
    if (child.parentSessionId === ancestorId) return true;
    line.add(sessions.get(child.parentSessionId ?? '') ?? session);
  }
  return false;
}

export interface Sweep {
  /** Sessions that are known to have changed, whatever the host's list says. */
  touched: Set<string>;
  /** Whether to look at every session, and not only those. */
  all: boolean;
  /** Whether "every session" means only the open one's subagents. */
  skipsPast: boolean;
  /** Resolves when the open session needs nothing of the host. */
  giveWay(): Promise<unknown>;
}

/** Reads the sessions that have changed. False means that some are left, or that another tab is the reader. */
export async function sweep(
  connection: HostConnection,
  recorder: Recorder,
  readSession: SessionReader,
  { touched, all, skipsPast, giveWay }: Sweep,
): Promise<boolean> {
  const { hub, page, sessions } = connection;
  if (!(await hub.call('usage.claim', {}))) return false;
  for (const sessionId of touched) await sessions.find(sessionId);
  // Or the open session would be planned for, and read twice.
  await giveWay();
  const openId = page.status.peek()?.openSessionId;
  const isWanted = (session: SessionRow) =>
    !skipsPast || (!!openId && isSubagentOf(openId, session, sessions));
  const candidates = newestFirst(sessions.rows)
    .filter((session) => touched.has(session.sessionId) || (all && !session.blank && isWanted(session)))
    .slice(0, MAX_LISTED);
  const plan = await hub.call(
    'usage.plan',
    candidates.map((session) => listingOf(session, touched.has(session.sessionId))),
  );

  const queue = inReadingOrder(
    plan.flatMap(({ sessionId, cursor }) => {
      const session = sessions.get(sessionId);
      return session ? { session, cursor } : [];
    }),
  );
  const total = queue.length;
  let left = total;
  let isComplete = true;
  const tellProgress = () =>
    all && (total >= PROGRESS_FROM || left === 0) && recorder.setProgress(left, total);
  tellProgress();

  const noteOutcome = (outcome: ReadOutcome) => {
    if (outcome === 'failed') isComplete = false;
    left--;
    tellProgress();
  };
  /** With no link or no room, reading on would only load the host. */
  const giveUp = () => {
    isComplete = false;
    queue.length = 0;
  };
  const writes: Promise<unknown>[] = [];
  const read = async ({ session, cursor }: Job) => {
    await giveWay();
    const { stored } = await readSession(session, cursor);
    writes.push(stored.then(noteOutcome, giveUp));
  };
  const keepClaim = setInterval(() => hub.call('usage.claim', {}).catch(() => {}), RENEW_MS);
  await atPace(
    queue,
    (job) => read(job).catch(giveUp),
    () => sessions.rows.some(({ running }) => running),
  );
  clearInterval(keepClaim);
  await Promise.all(writes);
  return isComplete;
}
