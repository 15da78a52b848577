import * as v from 'valibot';
import { Count, Id, lenient, Text, Time, upTo } from '../messages/fields.ts';
import { MAX_ATTEMPTS, Route, SafeFailure } from '../requests/turn.ts';
import { CompanionSettings, SettingsChange } from './settings.ts';

/** A snapshot lists at most this many of each thing, the oldest first. The rest follow as those settle. */
export const MAX_IN_SNAPSHOT = 100;
export const JOURNAL_PAGE = 500;

/** What every version of the companion says first, in this shape. */
export const Greeting = v.object({ protocol: Count, version: Id });

/** The ids are `requests`, `model-choice`, `pacing`, `journal`, `storage`, `token-counts`, `search-index`, `endpoints` and `page`. */
export const HookStatus = v.object({
  id: Id,
  /** `unverified`: it is installed, and dsh has had no occasion yet to call it. */
  state: v.picklist(['active', 'unverified', 'not-needed', 'no-match', 'failed']),
  reason: v.optional(Text),
  /** How often it has stepped in since the host started. */
  count: Count,
});
export type HookStatus = v.InferOutput<typeof HookStatus>;

const Hello = v.object({ ...Greeting.entries, hooks: upTo(32, HookStatus) });

/** A request that failed. Its turn waits for a decision. */
export const Hold = v.object({
  id: Id,
  sessionId: Id,
  /** A subagent's parent, that one's parent, and so on. */
  ancestors: upTo(32, Id),
  turn: Count,
  /** The session's newest event when the hold began. */
  seq: Count,
  time: Time,
  route: Route,
  failure: SafeFailure,
  /** The newest failed attempts of this request, the oldest first. */
  attempts: upTo(MAX_ATTEMPTS, v.object({ time: Time, route: Route, failure: SafeFailure })),
  /** The turn's automatic attempts, with the Continues that led to it. */
  automatic: v.object({ used: Count, cap: Count }),
  /** It is to be retried as soon as the one before it in its group has had an answer. */
  isQueued: v.boolean(),
  /** What the host will do by itself, and when, by its own clock. */
  timeout: v.optional(v.object({ at: Time, action: v.picklist(['retry', 'give-up']) })),
});
export type Hold = v.InferOutput<typeof Hold>;

/** A request that has not gone out yet. */
export const Wait = v.object({
  id: Id,
  sessionId: v.optional(Id),
  provider: Id,
  reason: v.picklist(['interval', 'rate-limit', 'retry-after']),
  /** By the host's clock. Under a rate limit it is an estimate. */
  until: Time,
  automatic: v.optional(Hold.entries.automatic),
});
export type Wait = v.InferOutput<typeof Wait>;

/** A request that another route served, after its own had failed. */
export const Fallback = v.object({
  id: Id,
  sessionId: Id,
  time: Time,
  from: Route,
  to: Route,
  failure: SafeFailure,
});
export type Fallback = v.InferOutput<typeof Fallback>;

export const CompanionState = v.object({
  /** The host's clock. */
  now: Time,
  holds: upTo(MAX_IN_SNAPSHOT, Hold),
  waits: upTo(MAX_IN_SNAPSHOT, Wait),
  fallbacks: upTo(MAX_IN_SNAPSHOT, Fallback),
  /** The newest turns that failed after the companion had had its say. None is to be continued unasked. `resumed`: the companion has started the next turn, on another model. */
  ended: upTo(
    MAX_IN_SNAPSHOT,
    v.object({ sessionId: Id, turn: Count, by: v.picklist(['give-up', 'timeout', 'attempts', 'resumed']) }),
  ),
  settings: CompanionSettings,
  /** The cursor after the journal's newest call. */
  journalEnd: Id,
});
export type CompanionState = v.InferOutput<typeof CompanionState>;

export const Snapshot = v.object({
  /** Of two snapshots with the same `boot`, the higher `revision` is the newer. */
  boot: Id,
  revision: Count,
  hello: Hello,
  state: CompanionState,
});
export type Snapshot = v.InferOutput<typeof Snapshot>;

const Figure = lenient(Count);

/** A model call that no session log counts, such as one for a title. */
export const UnloggedCall = v.object({
  /** Unique across hosts and restarts. */
  id: Id,
  sessionId: v.optional(Id),
  purpose: v.picklist(['title', 'compaction', 'other']),
  route: Route,
  time: Time,
  durationMs: Count,
  ok: v.boolean(),
  /** Absent when the provider reported none. `input` leaves out cached tokens; `output` includes reasoning. */
  tokens: v.optional(
    v.object({ input: Figure, cacheRead: Figure, cacheWrite: Figure, output: Figure, reasoning: Figure }),
  ),
});
export type UnloggedCall = v.InferOutput<typeof UnloggedCall>;

export const Decision = v.variant('action', [
  v.object({ id: Id, action: v.literal('retry'), route: v.optional(Route) }),
  v.object({ id: Id, action: v.literal('give-up') }),
]);
export type Decision = v.InferOutput<typeof Decision>;

export const CALLS = {
  snapshot: { input: v.object({}), output: v.unknown() },
  /** `settled`: the hold had ended already, and this decision did nothing. */
  decide: { input: Decision, output: v.picklist(['accepted', 'settled']) },
  /** Retries these holds one by one, and stops at one that fails again. */
  retryInTurn: {
    input: v.object({ ids: upTo(MAX_IN_SNAPSHOT, Id), route: v.optional(Route) }),
    output: v.null(),
  },
  /** Takes these holds out of their queue. They stay held. */
  unqueue: { input: v.object({ ids: upTo(MAX_IN_SNAPSHOT, Id) }), output: v.null() },
  /** The user has seen this fallback's notice. */
  acknowledge: { input: v.object({ id: Id }), output: v.null() },
  configure: { input: SettingsChange, output: CompanionSettings },
  /** The calls after `cursor`, the oldest first. With none, or one that the host does not know, from the start. */
  journal: {
    input: v.object({ cursor: v.optional(Id) }),
    output: v.object({ calls: upTo(JOURNAL_PAGE, UnloggedCall), cursor: Id, hasMore: v.boolean() }),
  },
};
export type CallName = keyof typeof CALLS;
export type CallInput<Name extends CallName> = v.InferOutput<(typeof CALLS)[Name]['input']>;
export type CallOutput<Name extends CallName> = v.InferOutput<(typeof CALLS)[Name]['output']>;
