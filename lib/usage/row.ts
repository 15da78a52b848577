import * as v from 'valibot';
import { Count, Id } from '../messages/fields.ts';

/** Far above any model's window. A larger figure is a provider's mistake. */
const MAX_TOKENS = 100_000_000;
export const MAX_NAME_LENGTH = 200;

export const Name = v.pipe(v.string(), v.maxLength(MAX_NAME_LENGTH));
const TokenCount = v.pipe(Count, v.maxValue(MAX_TOKENS));
export const Instant = v.pipe(v.number(), v.minValue(0), v.maxValue(Date.UTC(2200, 0)));
const Span = v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(Date.UTC(2200, 0))));

/** The kinds that add up to a request's tokens. `input` is uncached input, and reasoning is part of `output`. */
export const TOKEN_KINDS = ['input', 'cacheRead', 'cacheWrite', 'output'] as const;

/** A kind that is absent was not reported, which is not the same as zero. */
export const Tokens = v.object({
  input: v.optional(TokenCount),
  cacheRead: v.optional(TokenCount),
  cacheWrite: v.optional(TokenCount),
  output: v.optional(TokenCount),
  reasoning: v.optional(TokenCount),
  /** The provider gave a figure that cannot be a token count, and it was left out. */
  odd: v.optional(v.literal(true)),
});
export type Tokens = v.InferOutput<typeof Tokens>;

/** Takes each figure that can be a token count, and marks the result if another was given. */
export function tokensFrom(figureOf: (kind: Exclude<keyof Tokens, 'odd'>) => unknown): Tokens {
  const tokens: Tokens = {};
  for (const kind of [...TOKEN_KINDS, 'reasoning'] as const) {
    const figure = figureOf(kind);
    if (v.is(TokenCount, figure)) tokens[kind] = figure;
    else if (figure !== undefined && figure !== null) tokens.odd = true;
  }
  return tokens;
}

export const Route = v.object({ provider: Name, model: Name });
export type Route = v.InferOutput<typeof Route>;

/** One model request. */
export const Row = v.object({
  /** `<lineage>/<request>`, made from the log alone: a fork's copy has the same, as has another name's. */
  id: Id,
  /** When it was sent, by the host's clock. */
  time: Instant,
  turn: v.optional(Count),
  ...Route.entries,
  purpose: v.picklist(['chat', 'compaction', 'title', 'other']),
  outcome: v.picklist(['ok', 'failed', 'stopped']),
  ...Tokens.entries,
  firstTokenMs: Span,
  durationMs: Span,
  /** Spent in the tools that the reply called. The only field that still changes once a row exists. */
  toolMs: Span,
});
export type Row = v.InferOutput<typeof Row>;

export const SessionInfo = v.object({
  sessionId: Id,
  title: v.optional(Name),
  workspace: v.optional(Name),
  parentId: v.optional(Id),
  isSubagent: v.optional(v.boolean()),
});
export type SessionInfo = v.InferOutput<typeof SessionInfo>;

/** Some of one session's rows, with where they come from. */
export interface SessionRows {
  origin: string;
  session: SessionInfo;
  rows: Row[];
}

/** Sessions that were forked from one another share a lineage. Only they can hold the same request. */
export const lineageOf = ({ id }: Row): string => id.split('/', 1)[0] ?? id;

export const promptOf = ({ input = 0, cacheRead = 0, cacheWrite = 0 }: Tokens): number =>
  input + cacheRead + cacheWrite;

export const tokensIn = (tokens: Tokens): number => promptOf(tokens) + (tokens.output ?? 0);
