import { startingWith } from '../../store/keys.ts';
import type { HostRecord, SessionRecord } from '../../store/usage.ts';
import type { Reading } from '../../usage/reading.ts';
import type { Change } from './change.ts';
import { BLOCKS_AT_ONCE, type Store } from './store.ts';

export const LIMITS = {
  hosts: 200,
  rows: { each: 1_000_000, all: 1_500_000 },
  sessions: { each: 50_000, all: 100_000 },
};

export class LedgerFull extends Error {
  constructor() {
    super('The usage ledger is full.');
  }
}

function checkLimits(host: HostRecord, others: HostRecord[]): void {
  const isOver = (what: 'rows' | 'sessions') =>
    host[what] > LIMITS[what].each ||
    others.reduce((sum, other) => sum + other[what], host[what]) > LIMITS[what].all;
  if (others.length >= LIMITS.hosts || isOver('rows') || isOver('sessions')) throw new LedgerFull();
}

function afterReading(origin: string, known: SessionRecord | undefined, reading: Reading): SessionRecord {
  const { session, cursor, completeAt, failure } = reading;
  const record = { ...known, ...session, origin, title: session.title ?? known?.title };
  if (failure) return { ...record, failure, failedAt: Date.now(), failures: (known?.failures ?? 0) + 1 };
  // Another tab has read further meanwhile.
  if (reading.afterSeq !== undefined && (cursor?.seq ?? 0) < (known?.cursor?.seq ?? 0)) return record;
  if (cursor || completeAt !== undefined)
    return { ...record, cursor, completeAt, failure, failedAt: undefined, failures: 0 };
  // Rows from a backup or from the companion say nothing newer about their session.
  return { ...record, ...known };
}

async function enter(change: Change, host: HostRecord, reading: Reading): Promise<void> {
  const sessions = change.tx.objectStore('sessions');
  const known = await sessions.get([host.origin, reading.session.sessionId]);
  // What came before this stretch has been deleted meanwhile. Keeping its cursor would hide that for good.
  if ((reading.afterSeq ?? -1) > (known?.cursor?.seq ?? -1)) return;
  const record = afterReading(host.origin, known, reading);
  const [added] = await Promise.all([change.add(record, reading.rows), sessions.put(record)]);
  host.rows += added;
  if (!known) host.sessions++;
}

/** Stores all of the readings or none. Returns how many rows are new. */
export function record(
  store: Store,
  origin: string,
  readings: Reading[],
  facts: Pick<HostRecord, 'progress' | 'hasCompanion' | 'isUnlisted'> = {},
): Promise<number> {
  return store.write(async (change) => {
    const hosts = change.tx.objectStore('hosts');
    const all = await hosts.getAll();
    const known = all.find((host) => host.origin === origin);
    const host = { origin, rows: 0, sessions: 0, ...known, ...facts };
    for (const reading of readings) await enter(change, host, reading);
    checkLimits(
      host,
      all.filter((other) => other !== known),
    );
    await hosts.put(host);
    return host.rows - (known?.rows ?? 0);
  });
}

/** One transaction, so that a hub that is stopped halfway leaves the host whole. */
export function deleteHost(store: Store, origin: string): Promise<void> {
  return store.write(async (change) => {
    const { tx } = change;
    for (;;) {
      const blocks = await tx.objectStore('blocks').getAll(startingWith(origin), BLOCKS_AT_ONCE);
      if (blocks.length === 0) break;
      for (const block of blocks) await change.remove(block);
      await change.flush();
    }
    await tx.objectStore('sessions').delete(startingWith(origin));
    await tx.objectStore('hosts').delete(origin);
  });
}

export function deleteAll(store: Store): Promise<void> {
  return store.write(async (change) => {
    const { tx } = change;
    await Promise.all((['blocks', 'sessions', 'hosts'] as const).map((name) => tx.objectStore(name).clear()));
    await change.clearRollups();
  });
}
