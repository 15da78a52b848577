import * as v from 'valibot';
import { Count, Time } from '../../messages/fields.ts';
import { Failure, INTERRUPTED } from '../../requests/failure.ts';
import { type Attempt, type Delay, MAX_ATTEMPTS, Route, type TurnReport } from '../../requests/turn.ts';
import type { DshEvent } from '../schemas.ts';
import { isByUser, type QueuedPrompt, spliced } from './queue.ts';

/** The model request of a turn's newest step. */
interface Request {
  attempts: Attempt[];
  retries: number;
  compactions: number;
  nextCause?: Attempt['cause'];
  retry?: Delay;
  /** Since when the model has said nothing. Absent while dsh is not waiting for it. */
  quietSince?: number;
  /** The newest attempt has failed, and no other has finished since. */
  hasFailed?: boolean;
}

/** What a session's events say of its newest turn. The events may begin anywhere in the log. */
export interface Turn extends Pick<TurnReport, 'seq' | 'time' | 'outcome' | 'answered' | 'byUser'> {
  number?: number;
  /** The events include the turn's start. */
  isWhole: boolean;
  request: Request;
  end?: { seq: number; time: number; failure: Failure };
  /** The session was forked or loaded after the turn had ended, so the turn may be its parent's. */
  seeded?: 'inherited' | 'maybe';
  route?: Route;
  title?: string;
  /** What a subagent's log says of it, unchecked. */
  descriptor?: unknown;
  queue: QueuedPrompt[];
  /** A prompt was queued after the failure, so the next turn is about to start. */
  isWaking?: boolean;
  /** Whether the session's goal goes on by itself. dsh does not log that, so it is unknown until an event implies it. */
  isGoalArmed?: boolean;
  /** `isGoalArmed` just before the turn ended. */
  wasGoalArmed?: boolean;
}

const NO_REQUEST: Request = { attempts: [], retries: 0, compactions: 0 };
const NEW_TURN = {
  outcome: 'running',
  answered: false,
  byUser: false,
  request: NO_REQUEST,
  end: undefined,
  seeded: undefined,
  isWaking: false,
} as const;
export const NO_TURN: Turn = { ...NEW_TURN, seq: -1, time: 0, isWhole: false, queue: [] };

const InTurn = v.object({ turn: Count });
const Chunk = v.object({ chunk: v.object({ type: v.string(), reason: v.optional(v.unknown()) }) });
const ErrorReason = v.object({ kind: v.literal('error'), failure: Failure });
const Stream = v.object({ stream: v.array(v.unknown()) });
const Retry = v.object({ retry: Count, maxRetries: v.optional(Count), delayMs: Time, failure: Failure });
const End = v.object({ reason: v.object({ kind: v.string(), error: v.fallback(Failure, {}) }) });
const Header = v.object({ header: v.object({ config: Route }) });
const Answer = v.object({ message: v.object({ source: Route }) });
const GoalRound = v.object({ source: v.object({ kind: v.literal('goal') }) });
const GoalStart = v.object({ operation: v.picklist(['create', 'resume']) });
const Titled = v.object({ title: v.string() });

function read<Schema extends v.GenericSchema>(
  schema: Schema,
  data: unknown,
): v.InferOutput<Schema> | undefined {
  const result = v.safeParse(schema, data);
  return result.success ? result.output : undefined;
}

function afterAttempt(request: Request, time: number, lastRecord: unknown): Request {
  const failure = read(ErrorReason, read(Chunk, lastRecord)?.chunk.reason)?.failure;
  if (!failure) return { ...request, quietSince: undefined, retry: undefined, hasFailed: false };
  const cause = request.nextCause;
  return {
    attempts: [...request.attempts, { time, code: failure.code, status: failure.status, cause }].slice(
      -MAX_ATTEMPTS,
    ),
    retries: request.retries + Number(cause === 'retry'),
    compactions: request.compactions + Number(cause === 'compaction'),
    retry: request.retry,
    hasFailed: true,
  };
}

function foldRequest(request: Request, { type, time, data }: DshEvent): Request {
  switch (type) {
    case 'step/start':
      return { ...NO_REQUEST, quietSince: time };
    case 'assistant/chunk':
      if (read(Chunk, data)?.chunk.type === 'finish') return afterAttempt(request, time, data);
      return { ...request, quietSince: time, retry: undefined };
    case 'assistant/attempt':
      return afterAttempt(request, time, read(Stream, data)?.stream.at(-1));
    case 'assistant/message':
      // A cut reply is logged as a message too, after its failed attempt.
      return {
        ...request,
        quietSince: undefined,
        retry: undefined,
        hasFailed: request.hasFailed && !!Object(data).interrupted,
      };
    case 'llm/retry': {
      const plan = read(Retry, data);
      if (!plan) return request;
      const { retry: number, maxRetries: limit, delayMs, failure } = plan;
      return {
        ...request,
        nextCause: 'retry',
        retry: { kind: 'retry', number, limit, at: time + delayMs, failure },
      };
    }
    case 'llm/retry-started':
      return { ...request, quietSince: time };
    case 'compaction/start':
      return { ...request, quietSince: undefined };
    case 'compaction/end':
      return { ...request, quietSince: time, nextCause: request.attempts.length ? 'compaction' : undefined };
    default:
      // A run of deltas, as pages pack them.
      return type.startsWith('chunkrow/') ? { ...request, quietSince: time, retry: undefined } : request;
  }
}

function ending({ seq, time, data }: DshEvent): Partial<Turn> {
  const reason = read(End, data)?.reason;
  const failure =
    reason?.kind === 'interrupted' ? { code: INTERRUPTED } : reason?.kind === 'error' && reason.error;
  if (failure && failure.code !== 'ABORTED') return { outcome: 'failed', end: { seq, time, failure } };
  return { outcome: failure || reason?.kind === 'aborted' ? 'stopped' : 'completed' };
}

/** A turn that does not complete disarms the goal. */
function disarmGoal({ isGoalArmed }: Turn, data: unknown): Partial<Turn> {
  const isCompleted = read(End, data)?.reason.kind === 'completed';
  return { wasGoalArmed: isGoalArmed, isGoalArmed: isCompleted ? isGoalArmed : false };
}

export const isTurnStart = ({ type }: DshEvent): boolean => type === 'turn/start';

function changes(turn: Turn, event: DshEvent): Partial<Turn> | undefined {
  const { type, data } = event;
  switch (type) {
    case 'turn/start':
      return { isWhole: true };
    case 'turn/end':
      return { ...ending(event), ...disarmGoal(turn, data) };
    case 'goal/change':
      // A goal that is resumed after a failure starts the next turn.
      return v.is(GoalStart, data) ? { isGoalArmed: true, isWaking: !!turn.end } : undefined;
    case 'user/message':
      return { byUser: turn.byUser || isByUser(data), ...(v.is(GoalRound, data) && { isGoalArmed: true }) };
    case 'request/header':
      return { route: read(Header, data)?.header.config ?? turn.route };
    case 'assistant/message':
      return {
        route: read(Answer, data)?.message.source ?? turn.route,
        answered: turn.answered || !Object(data).interrupted,
      };
    case 'subagent/descriptor':
      return { descriptor: data };
    case 'session/title':
      return { title: read(Titled, data)?.title };
    case 'agent/inbox/spliced': {
      const queue = spliced(turn.queue, data);
      const grew = queue.length > turn.queue.length;
      return { queue, isWaking: !!turn.end && queue.length > 0 && (grew || turn.isWaking) };
    }
    case 'session/end-seed':
      return {
        isWaking: false,
        isGoalArmed: false,
        seeded: Object(data).inherited ? 'inherited' : (turn.seeded ?? 'maybe'),
      };
  }
}

/** An event that has been folded in already changes nothing. */
export function foldEvent(before: Turn, event: DshEvent): Turn {
  if (event.seq <= before.seq) return before;
  const number = read(InTurn, event.data)?.turn ?? before.number;
  const isNext = before.number !== undefined && number !== before.number;
  const turn = isNext || event.type === 'turn/start' ? { ...before, ...NEW_TURN, isWhole: false } : before;
  const request = turn.outcome === 'running' ? foldRequest(turn.request, event) : turn.request;
  return { ...turn, number, seq: event.seq, time: event.time, request, ...changes(turn, event) };
}
