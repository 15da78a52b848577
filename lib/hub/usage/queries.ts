import * as v from 'valibot';
import { Id, Time } from '../../messages/fields.ts';
import { startingWith } from '../../store/keys.ts';
import { type BlockKey, blockKeyOf, type Database, type SessionRecord } from '../../store/usage.ts';
import type { ExportedRows, PricedRow } from '../../usage/csv.ts';
import { type Pricer, tierOf } from '../../usage/prices.ts';
import type { Row } from '../../usage/row.ts';
import { sessionReport } from '../../usage/session-report.ts';
import { costOf } from '../../usage/tally.ts';
import { BLOCKS_AT_ONCE, keysAfter } from './store.ts';

/** A log that the host refuses, or that has failed this often, is left alone for a while. */
const MAX_FAILURES = 3;
const LEFT_ALONE_MS = 3600_000;

/** What the host's list says about a session. */
export const Listed = v.object({
  sessionId: Id,
  updatedAt: Time,
  lastSeq: v.optional(v.number()),
  /** It is running, or has said that something happened, so the list may be behind. */
  isActive: v.boolean(),
});
export type Listed = v.InferOutput<typeof Listed>;

function needsReading(
  { updatedAt, lastSeq = -1, isActive }: Listed,
  known: SessionRecord | undefined,
): boolean {
  if (isActive || !known) return true;
  const { failure, failedAt = 0, failures = 0, completeAt = -1, cursor } = known;
  const isLeftAlone = (failure?.refused || failures >= MAX_FAILURES) && Date.now() - failedAt < LEFT_ALONE_MS;
  if (failure) return !isLeftAlone || updatedAt > failedAt;
  return updatedAt > completeAt || lastSeq > (cursor?.seq ?? -1);
}

/** The sessions that have changed since they were read, each with the place to go on from. */
export async function changedAmong(db: Database, origin: string, listed: Listed[]) {
  const { store } = db.transaction('sessions');
  const records = await Promise.all(listed.map(({ sessionId }) => store.get([origin, sessionId])));
  return listed.flatMap((session, index) =>
    needsReading(session, records[index])
      ? { sessionId: session.sessionId, cursor: records[index]?.cursor }
      : [],
  );
}

async function subagentsOf(db: Database, origin: string, sessionId: string): Promise<SessionRecord[]> {
  const found = new Map<string, SessionRecord>();
  const parents = [sessionId];
  for (const parentId of parents) {
    for (const child of await db.getAllFromIndex('sessions', 'parent', [origin, parentId])) {
      if (!child.isSubagent || child.sessionId === sessionId || found.has(child.sessionId)) continue;
      found.set(child.sessionId, child);
      parents.push(child.sessionId);
    }
  }
  return [...found.values()];
}

export async function sessionUsage(db: Database, origin: string, sessionId: string, pricer: Pricer) {
  const rowsOf = async (id: string) =>
    (await db.getAll('blocks', startingWith(origin, id))).flatMap(({ rows }) => rows);
  const record = await db.get('sessions', [origin, sessionId]);
  const isUnreadable = !!record?.failure;
  if (!record?.cursor && record?.completeAt === undefined) return { isUnreadable, usage: undefined };
  const subagents = await subagentsOf(db, origin, sessionId);
  const [own = [], ...theirs] = await Promise.all(
    [record, ...subagents].map((each) => rowsOf(each.sessionId)),
  );
  const usage = {
    ...sessionReport(own, theirs.flat(), pricer),
    context: record.cursor?.state.context ?? {},
    unreadSubagents: subagents.filter(({ failure }) => failure).length,
  };
  return { isUnreadable, usage };
}

export async function titlesOf(db: Database, sessionIds: string[]): Promise<[string, string][]> {
  const index = db.transaction('sessions').store.index('sessionId');
  const records = await Promise.all([...new Set(sessionIds)].map((id) => index.get(id)));
  return records.flatMap((record): [string, string][] =>
    record?.title ? [[record.sessionId, record.title]] : [],
  );
}

function priced(row: Row, pricer: Pricer): PricedRow {
  const { rateAt, subscription } = pricer(row);
  const rate = rateAt(row.time, tierOf(row));
  const billing = subscription ? 'subscription' : rate ? 'metered' : 'unpriced';
  return { ...row, billing, cost: rate && { amount: costOf(row, rate), currency: rate.currency } };
}

/** The next few of all rows. Without `withCopies`, each request comes once however many names its host has. */
export async function pageOfRows(
  db: Database,
  after: BlockKey | undefined,
  withCopies: boolean,
  pricer: Pricer,
) {
  const tx = db.transaction(['blocks', 'sessions']);
  const blocks = await tx.objectStore('blocks').getAll(keysAfter(after), BLOCKS_AT_ONCE);
  const entries = await Promise.all(
    blocks.map(async ({ origin, sessionId, workspace, rows }): Promise<ExportedRows> => {
      const { title, parentId, isSubagent } =
        (await tx.objectStore('sessions').get([origin, sessionId])) ?? {};
      return {
        origin,
        session: { sessionId, title, workspace, parentId, isSubagent },
        rows: rows.flatMap(({ copy, ...row }) => (copy && !withCopies ? [] : priced(row, pricer))),
      };
    }),
  );
  const last = blocks.at(-1);
  return { entries, next: last && blockKeyOf(last) };
}
