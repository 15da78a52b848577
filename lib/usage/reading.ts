import * as v from 'valibot';
import { Count, Id, upTo } from '../messages/fields.ts';
import { CounterState, count, type Fact, startCounting } from './counter.ts';
import { Instant, Name, Row, SessionInfo } from './row.ts';

/** When it is off, only sessions that are opened or run are counted. */
export const PAST_SESSIONS_SWITCH = 'usage-history';

export const ROWS_PER_READING = 1000;
export const READINGS_AT_ONCE = 50;
export const MAX_LISTED = 50_000;
export const MAX_ENDPOINTS = 500;

/** Where a host's settings send a provider's requests: a host name, with its port if it has one. */
export const Endpoint = v.object({ provider: Name, address: Name });
export type Endpoint = v.InferOutput<typeof Endpoint>;

/** The last event that is counted. Its time tells whether the log is still the one that was read. */
export const Cursor = v.object({ seq: Count, time: Instant, state: CounterState });
export type Cursor = v.InferOutput<typeof Cursor>;

/** What a tab found in a stretch of one session's log. */
export const Reading = v.object({
  session: SessionInfo,
  rows: upTo(ROWS_PER_READING, Row),
  /** The cursor that the stretch follows, unless it begins the log. */
  afterSeq: v.optional(Count),
  cursor: v.optional(Cursor),
  /** Set when the stretch ends the log of a session at rest: no later prompt is in it. */
  completeAt: v.optional(Instant),
  /** The log could not be read: the host's code, and whether the host itself said no. */
  failure: v.optional(v.object({ code: Id, refused: v.boolean() })),
});
export type Reading = v.InferOutput<typeof Reading>;

export type Stretch = Pick<Reading, 'rows' | 'afterSeq' | 'cursor'> & { isLast: boolean };

/** Counts the facts that follow `from`, in stretches that can each be stored and resumed from. */
export function* stretchesOf(facts: Fact[], from?: Cursor): Generator<Stretch> {
  const state = from ? structuredClone(from.state) : startCounting();
  const inheritedThrough = facts.findLast(({ kind }) => kind === 'inherited-end')?.seq ?? -1;
  // A host may later pack a reply's tokens into other events, so a cursor never rests on one.
  const end = facts.findLastIndex(({ kind }) => kind !== 'first-token');
  let cursor = from;
  let rows = new Map<string, Row>();
  const stretchTo = (last: Fact | undefined): Stretch => {
    const afterSeq = cursor?.seq;
    if (last) cursor = { seq: last.seq, time: last.time, state: structuredClone(state) };
    return { rows: [...rows.values()], afterSeq, cursor, isLast: last === facts[end] };
  };

  for (const [index, fact] of facts.slice(0, end + 1).entries()) {
    const row = count(state, fact);
    if (row && fact.seq > inheritedThrough) rows.set(row.id, row);
    if (rows.size === ROWS_PER_READING && index < end) {
      yield stretchTo(fact);
      rows = new Map();
    }
  }
  yield stretchTo(facts[end]);
}
