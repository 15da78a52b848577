import * as v from 'valibot';
import type { Hold } from '../companion/protocol.ts';
import { Count, Id } from '../messages/fields.ts';
import { groupBy } from '../util/maps.ts';
import { classify } from './classes.ts';
import { type FailedTurn, Route, type SessionFacts } from './turn.ts';

export const CardKey = v.object({ origin: Id, sessionId: Id, seq: Count });
export type CardKey = v.InferOutput<typeof CardKey>;

export const ModelChoice = v.object({
  route: Route,
  /** The user accepts that the model stays the host's default. */
  mayChangeDefault: v.boolean(),
});
export type ModelChoice = v.InferOutput<typeof ModelChoice>;

/** A Continue that is yet to be sent. */
export interface Plan {
  by: 'auto' | 'group';
  /** Absent while a group waits to see how its first session fares. */
  at?: number;
  model?: ModelChoice;
  overBudget?: boolean;
}

/** Why an action did not go through. */
export interface Refusal {
  kind:
    | 'host'
    | 'no-tab'
    | 'default-locked'
    | 'default-not-restored'
    | 'group-stopped'
    | 'overdue'
    | 'cap'
    | 'settled';
  reason?: string;
}

export const CLOSINGS = ['continued', 'moved-on', 'dismissed', 'given-up', 'deleted', 'overflow'] as const;
export type Closing = (typeof CLOSINGS)[number];

export type CardHold = Pick<Hold, 'id' | 'ancestors' | 'automatic' | 'isQueued' | 'timeout'>;

/** One failed turn, or one failed request that the companion holds. */
export interface Card extends CardKey, SessionFacts, FailedTurn {
  turn: number;
  state: 'open' | 'closed';
  closedAs?: Closing;
  /** How many failed Continues in a row led to this failure. */
  streak: number;
  /** A later turn completed, which ends the streak. */
  recovered?: boolean;
  plan?: Plan;
  /** The group action that this card is part of. */
  batch?: string;
  /** Stored before a Continue is sent, so that nothing sends it again. */
  intent?: { time: number; accepted: boolean };
  refusal?: Refusal;
  /** Its turn still waits, on the host. Such a card is never stored as one. */
  hold?: CardHold;
}

/** By now a call has been answered or has timed out. */
export const SETTLE_MS = 35_000;

export function progressOf({ intent }: Card, now: number): 'sending' | 'queued' | 'unknown' | undefined {
  if (!intent) return;
  if (intent.accepted) return 'queued';
  return now - intent.time < SETTLE_MS ? 'sending' : 'unknown';
}

export const isSettling = ({ intent }: Card, now: number) => !!intent && now - intent.time < SETTLE_MS;

/** A subagent that was started for one task takes no further prompt. */
export const canContinue = ({ subagent }: SessionFacts) => subagent?.continuable !== false;

export const keyOf = ({ origin, sessionId, seq }: CardKey): CardKey => ({ origin, sessionId, seq });

/** The same for the twins that one host gives under two names. */
export const failureIdOf = ({ sessionId, seq }: CardKey) => `${sessionId} ${seq}`;

/** Keeps one of each set of twins: the one that something is happening to. */
export function mergeTwins(cards: Card[]): Card[] {
  const isActive = ({ plan, intent, refusal }: Card) => Number(!!(plan || intent || refusal));
  const ranked = cards.toSorted((a, b) => isActive(a) - isActive(b) || b.origin.localeCompare(a.origin));
  return [...new Map(ranked.map((card) => [failureIdOf(card), card])).values()].sort(
    (a, b) => b.time - a.time,
  );
}

/** Cards with the same cause, by a key that stays while cards come and go. */
export const groupByCause = (cards: Card[]) =>
  groupBy(
    cards,
    ({ origin, route, failure, hold }) => `${origin} ${route?.provider} ${classify(failure)} ${!!hold}`,
  );
