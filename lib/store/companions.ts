import { type DBSchema, openDB } from 'idb';
import type { CompanionReport, HostCompanion } from '../companion/report.ts';
import { INBOX_LIMITS } from '../requests/limits.ts';
import { keptOpen, transact } from './database.ts';

interface Schema extends DBSchema {
  hosts: { key: string; value: HostCompanion; indexes: { reportedAt: number } };
}

const isStale = (report: CompanionReport, known: CompanionReport | undefined) =>
  report.kind === 'ready' &&
  known?.kind === 'ready' &&
  report.boot === known.boot &&
  report.revision < known.revision;

/** The newest report on each host's companion. The host has the truth; this shows it while no tab is open. */
export function openCompanions() {
  const database = keptOpen(() =>
    openDB<Schema>('dsh-lifeline-companions', 1, {
      upgrade(db) {
        db.createObjectStore('hosts', { keyPath: 'origin' }).createIndex('reportedAt', 'reportedAt');
      },
    }),
  );
  return {
    read: async (origin?: string) => (await database()).getAll('hosts', origin),
    forget: async (origin: string) => (await database()).delete('hosts', origin),

    /** Gives what it replaced, or nothing if another tab had reported something newer. */
    async put(origin: string, report: CompanionReport): Promise<{ before?: HostCompanion } | undefined> {
      const tx = (await database()).transaction('hosts', 'readwrite', { durability: 'relaxed' });
      return transact(tx, async ({ store }) => {
        const before = await store.get(origin);
        if (isStale(report, before)) return;
        store.put({ ...report, origin, reportedAt: Date.now() });
        const oldestFirst = before ? [] : await store.index('reportedAt').getAllKeys();
        for (const key of oldestFirst.slice(0, -INBOX_LIMITS.hosts)) store.delete(key);
        return { before };
      });
    },
  };
}
