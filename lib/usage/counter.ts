import * as v from 'valibot';
import { Count, upTo } from '../messages/fields.ts';
import { Instant, Name, promptOf, Route, Row, Tokens } from './row.ts';

/** What a session's log says about model requests, in words that are the same for every dsh. */
export type Fact = { seq: number; time: number } & (
  | { kind: 'step-start'; turn: number | undefined }
  | { kind: 'step-end' | 'retry' | 'first-token' | 'compaction-start' | 'inherited-end' | 'other' }
  | { kind: 'message'; id: string }
  | { kind: 'route' | 'side-request'; route: Route }
  | { kind: 'window'; size: number | undefined }
  | { kind: 'tokens'; tokens: Tokens }
  | {
      kind: 'attempt-end';
      outcome: Row['outcome'];
      isDiscarded?: boolean;
      route?: Route;
      tokens?: Tokens;
      messageId?: string;
    }
  | { kind: 'tool-start' | 'tool-end'; callId: string }
  | { kind: 'compacted'; route: Route | undefined; tokens: Tokens | undefined }
);

const MAX_OPEN_TOOLS = 100;

export const Context = v.object({
  /** The newest prompt that was not reported as empty. */
  tokens: v.optional(Count),
  window: v.optional(Count),
  /** What has happened since that prompt. */
  since: v.optional(v.picklist(['unmeasured', 'compacted'])),
});
export type Context = v.InferOutput<typeof Context>;

const Attempt = v.object({
  sentAt: v.optional(Instant),
  firstTokenAt: v.optional(Instant),
  tokens: v.optional(Tokens),
});
type Attempt = v.InferOutput<typeof Attempt>;

/** All that counting needs in order to go on from the middle of a log. */
export const CounterState = v.object({
  /** From the log's first message id, and from its newest. */
  lineage: v.optional(Name),
  anchor: v.optional(Name),
  route: v.optional(Route),
  context: Context,
  turn: v.optional(Count),
  /** There while a step waits for its reply. */
  attempt: v.optional(Attempt),
  compactingSince: v.optional(Instant),
  /** The reply whose tools are running, and when each began. */
  reply: v.optional(Row),
  tools: upTo(MAX_OPEN_TOOLS, v.tuple([Name, Instant])),
});
export type CounterState = v.InferOutput<typeof CounterState>;

export const startCounting = (): CounterState => ({ context: {}, tools: [] });

const UNKNOWN_ROUTE: Route = { provider: '', model: '' };
const between = (from?: number, to?: number) =>
  from === undefined || to === undefined ? undefined : Math.max(0, to - from);

/** Moves `state` past one fact. Returns the row that the fact completes, or whose tool time it adds to. */
export function count(state: CounterState, fact: Fact): Row | undefined {
  const { attempt } = state;
  switch (fact.kind) {
    case 'message':
      return void noteMessage(state, fact.id);
    case 'route':
      state.route = fact.route;
      return;
    case 'window':
      state.context.window = fact.size;
      return;
    case 'step-start':
      state.turn = fact.turn;
      state.attempt = { sentAt: fact.time };
      return;
    case 'retry':
      state.attempt = { sentAt: fact.time };
      return;
    case 'first-token':
      if (attempt) attempt.firstTokenAt ??= fact.time;
      return;
    case 'tokens':
      if (attempt) attempt.tokens = fact.tokens;
      return;
    case 'attempt-end':
      return attempt && endAttempt(state, attempt, fact);
    case 'step-end': {
      const wasSent = attempt && Object.values(attempt).some((value) => value !== undefined);
      const row = wasSent && endAttempt(state, attempt, { ...fact, kind: 'attempt-end', outcome: 'stopped' });
      Object.assign(state, { attempt: undefined, reply: undefined, tools: [] });
      return row || undefined;
    }
    case 'tool-start':
      state.tools = [...state.tools.slice(1 - MAX_OPEN_TOOLS), [fact.callId, fact.time]];
      return;
    case 'tool-end': {
      const spent = between(state.tools.find(([id]) => id === fact.callId)?.[1], fact.time);
      if (!state.reply || spent === undefined) return;
      state.tools = state.tools.filter(([id]) => id !== fact.callId);
      state.reply = { ...state.reply, toolMs: (state.reply.toolMs ?? 0) + spent };
      return state.reply;
    }
    case 'side-request':
      return { ...rowOf(state, {}, fact), purpose: 'other', outcome: 'ok' };
    case 'compaction-start':
      state.compactingSince = fact.time;
      return;
    case 'compacted': {
      state.context.since = 'compacted';
      if (attempt?.sentAt !== undefined) attempt.sentAt = fact.time;
      const call = { sentAt: state.compactingSince, tokens: fact.tokens };
      return { ...rowOf(state, call, fact), purpose: 'compaction', outcome: 'ok' };
    }
  }
}

function noteMessage(state: CounterState, id: string): void {
  state.anchor = id.replaceAll('/', '').slice(-12);
  state.lineage ??= state.anchor;
}

function endAttempt(state: CounterState, attempt: Attempt, end: Fact & { kind: 'attempt-end' }): Row {
  if (end.messageId) noteMessage(state, end.messageId);
  const tokens = end.tokens ?? attempt.tokens;
  const row: Row = { ...rowOf(state, { ...attempt, tokens }, end), purpose: 'chat', outcome: end.outcome };
  // A rejected request can report all zeros, which says nothing about the context.
  if (promptOf(row) > 0 && !row.odd) state.context = { window: state.context.window, tokens: promptOf(row) };
  else state.context.since ??= 'unmeasured';
  // A plugin can send a failed request again and log nothing, so the next attempt may have no known start.
  state.attempt = end.outcome === 'failed' || end.isDiscarded ? {} : undefined;
  state.reply = row;
  return row;
}

function rowOf(state: CounterState, attempt: Attempt, end: { seq: number; time: number; route?: Route }) {
  const { sentAt, firstTokenAt, tokens } = attempt;
  const time = sentAt ?? firstTokenAt ?? end.time;
  return {
    id: `${state.lineage ?? ''}/${state.anchor ?? ''}.${end.seq}.${Math.floor(end.time).toString(36)}`,
    time,
    turn: state.turn,
    ...(end.route ?? state.route ?? UNKNOWN_ROUTE),
    ...tokens,
    firstTokenMs: between(sentAt, firstTokenAt),
    durationMs: between(sentAt, end.time),
  };
}
