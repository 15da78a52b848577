import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';
import type { Reading } from '../usage/reading.ts';
import type { Place, Rollup } from '../usage/rollup.ts';
import type { Row, SessionInfo } from '../usage/row.ts';

export interface StoredRow extends Row {
  /** Another origin, which is the same host under another name, had this request first. Totals leave it out. */
  copy?: boolean;
}

/** One session's rows of one hour. A record for each row would make every bulk read and write many times slower. */
export interface Block extends Place {
  lineage: string;
  hour: number;
  rows: StoredRow[];
}
export type BlockKey = [origin: string, sessionId: string, lineage: string, hour: number];

export const blockKeyOf = ({ origin, sessionId, lineage, hour }: Block): BlockKey => [
  origin,
  sessionId,
  lineage,
  hour,
];

export interface SessionRecord extends SessionInfo, Pick<Reading, 'cursor' | 'completeAt' | 'failure'> {
  origin: string;
  /** Of the reads that have failed in a row: the newest, and how many. */
  failedAt?: number;
  failures?: number;
}

export interface HostRecord {
  origin: string;
  rows: number;
  sessions: number;
  /** Of the reading of past sessions. */
  progress?: { left: number; total: number };
  hasCompanion?: boolean;
  /** It has not given its list of sessions, so none of them can be read. */
  isUnlisted?: boolean;
}

interface Schema extends DBSchema {
  blocks: { key: BlockKey; value: Block; indexes: { kin: [lineage: string, hour: number] } };
  sessions: {
    key: [origin: string, sessionId: string];
    value: SessionRecord;
    indexes: { sessionId: string; parent: [origin: string, parentId: string]; failedAt: number };
  };
  hosts: { key: string; value: HostRecord };
  rollups: { key: number; value: Rollup };
  /** `revision` counts the changes to the roll-ups, and `layout` names what they were built for. */
  meta: { key: 'revision' | 'layout'; value: number | string };
}

export const STORES = ['blocks', 'sessions', 'hosts', 'rollups', 'meta'] as const;
export type Database = IDBPDatabase<Schema>;
export type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

export function openDatabase(): Promise<Database> {
  return openDB<Schema>('dsh-lifeline-usage', 1, {
    upgrade(db) {
      const blocks = db.createObjectStore('blocks', { keyPath: ['origin', 'sessionId', 'lineage', 'hour'] });
      blocks.createIndex('kin', ['lineage', 'hour']);
      const sessions = db.createObjectStore('sessions', { keyPath: ['origin', 'sessionId'] });
      sessions.createIndex('sessionId', 'sessionId');
      sessions.createIndex('parent', ['origin', 'parentId']);
      sessions.createIndex('failedAt', 'failedAt');
      db.createObjectStore('hosts', { keyPath: 'origin' });
      db.createObjectStore('rollups', { keyPath: 'day' });
      db.createObjectStore('meta');
    },
  });
}
