import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';
import type { Card, CardKey } from '../requests/card.ts';
import type { SessionFacts, TurnReport } from '../requests/turn.ts';
import { startingWith } from './keys.ts';

/** The newest that is known of a session. It orders the reports of many tabs, and spares reads on return. */
export interface Head extends Pick<TurnReport, 'turn' | 'seq' | 'time' | 'outcome'> {
  origin: string;
  sessionId: string;
  /** Only while something holds the turn up. */
  delayed?: SessionFacts & { delay: NonNullable<TurnReport['delay']> };
}

export interface HostRecord {
  origin: string;
  firstSeenAt: number;
  seenAt: number;
  /** The tabs that have a live link. */
  tabIds: number[];
  unread?: number;
  /** The user does not want to hear that it is not watched. */
  hidden?: boolean;
}

interface Schema extends DBSchema {
  cards: {
    key: [origin: string, sessionId: string, seq: number];
    value: Card;
    indexes: {
      state: [state: string, time: number];
      origin: [origin: string, state: string, time: number];
      twins: [sessionId: string, seq: number];
    };
  };
  heads: {
    key: [origin: string, sessionId: string];
    value: Head;
    indexes: {
      origin: [origin: string, time: number];
      outcome: [origin: string, outcome: string];
      delayed: string;
    };
  };
  hosts: { key: string; value: HostRecord };
}

export const STORES = ['cards', 'heads', 'hosts'] as const;
export type InboxDatabase = IDBPDatabase<Schema>;
export type InboxWrite = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

export function openInbox(): Promise<InboxDatabase> {
  return openDB<Schema>('dsh-lifeline-inbox', 1, {
    upgrade(db) {
      const cards = db.createObjectStore('cards', { keyPath: ['origin', 'sessionId', 'seq'] });
      cards.createIndex('state', ['state', 'time']);
      cards.createIndex('origin', ['origin', 'state', 'time']);
      cards.createIndex('twins', ['sessionId', 'seq']);
      const heads = db.createObjectStore('heads', { keyPath: ['origin', 'sessionId'] });
      heads.createIndex('origin', ['origin', 'time']);
      heads.createIndex('outcome', ['origin', 'outcome']);
      heads.createIndex('delayed', 'delayed.sessionId');
      db.createObjectStore('hosts', { keyPath: 'origin' });
    },
  });
}

export const storeKey = ({ origin, sessionId, seq }: CardKey): Schema['cards']['key'] => [
  origin,
  sessionId,
  seq,
];

/** Oldest first. */
export function openCards(db: InboxDatabase, origin?: string): Promise<Card[]> {
  return origin === undefined
    ? db.getAllFromIndex('cards', 'state', startingWith('open'))
    : db.getAllFromIndex('cards', 'origin', startingWith(origin, 'open'));
}
