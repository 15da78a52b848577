import * as v from 'valibot';
import { Count, Id, Text, Time, upTo } from '../messages/fields.ts';
import { Failure, safeFailure } from './failure.ts';
import { redact } from './redact.ts';

/** Of a request's attempts, the newest are kept. All are counted. */
export const MAX_ATTEMPTS = 20;
/** In one call to the hub. */
export const MAX_REPORTS = 100;
/** A model request with no output for this long gets a row of its own. */
export const SILENCE_MS = 60_000;

export const SafeFailure = v.pipe(Failure, v.transform(safeFailure));
const Title = v.pipe(
  Text,
  v.transform((title) => redact(title).slice(0, 200)),
);

export const Route = v.object({ provider: Id, model: Id });
export type Route = v.InferOutput<typeof Route>;

export const isSameRoute = (a: Route, b: Route) => a.provider === b.provider && a.model === b.model;

const Attempt = v.object({
  time: Time,
  ...v.pick(Failure, ['code', 'status']).entries,
  /** Why the request was sent again: dsh's retry policy, or a compaction that made room. */
  cause: v.optional(v.picklist(['retry', 'compaction'])),
  /** Only where it is not the card's own. */
  model: v.optional(Id),
});
export type Attempt = v.InferOutput<typeof Attempt>;

export const FailedTurn = v.object({
  /** Of the event that ended the turn. */
  seq: Count,
  time: Time,
  failure: SafeFailure,
  attempts: upTo(MAX_ATTEMPTS, Attempt),
  retries: Count,
  compactions: Count,
  /** How many prompts wait behind the failure. Their text is never stored. */
  stranded: Count,
  /** The host can continue this turn with no added message. */
  seamless: v.boolean(),
  /** The failure stopped the session's goal, and Continue resumes it. */
  resumesGoal: v.optional(v.boolean()),
});
export type FailedTurn = v.InferOutput<typeof FailedTurn>;

/** What holds up a turn that has not failed yet. */
const Delay = v.variant('kind', [
  v.object({ kind: v.literal('silence'), since: Time }),
  v.object({
    kind: v.literal('retry'),
    number: Count,
    limit: v.optional(Count),
    at: Time,
    failure: SafeFailure,
  }),
]);
export type Delay = v.InferOutput<typeof Delay>;

export const SessionFacts = v.object({
  sessionId: Id,
  title: v.optional(Title),
  subagent: v.optional(v.object({ parentId: Id, continuable: v.boolean() })),
  route: v.optional(Route),
});
export type SessionFacts = v.InferOutput<typeof SessionFacts>;

/** The state of a session's newest turn. Parsing it redacts it. */
export const TurnReport = v.object({
  session: SessionFacts,
  turn: Count,
  /** The session's newest event. */
  seq: Count,
  time: Time,
  outcome: v.picklist(['running', 'completed', 'stopped', 'failed']),
  /** The model has answered at least once in this turn. */
  answered: v.boolean(),
  /** A person's prompt began the turn, and not a Continue of ours. */
  byUser: v.boolean(),
  /** Seen as it happened, and not found afterwards. */
  witnessed: v.boolean(),
  delay: v.optional(Delay),
  failed: v.optional(FailedTurn),
});
export type TurnReport = v.InferOutput<typeof TurnReport>;
