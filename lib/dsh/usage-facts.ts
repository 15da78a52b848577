import * as v from 'valibot';
import { Count, lenient } from '../messages/fields.ts';
import type { Fact } from '../usage/counter.ts';
import { Instant, MAX_NAME_LENGTH, tokensFrom } from '../usage/row.ts';
import type { SessionNotice } from './host.ts';
import { type DshEvent, listOf } from './schemas.ts';

const Name = v.pipe(
  v.string(),
  v.transform((name) => name.slice(0, MAX_NAME_LENGTH)),
);
const Route = v.object({ provider: Name, model: Name });
const Unknown = v.optional(v.unknown());

const KINDS = {
  input: 'inputTokens',
  cacheRead: 'cacheReadTokens',
  cacheWrite: 'cacheWriteTokens',
  output: 'outputTokens',
  reasoning: 'reasoningTokens',
} as const;

/** dsh passes on whatever a provider reports. */
const Usage = v.pipe(
  v.record(v.string(), v.unknown()),
  v.transform((usage) => tokensFrom((kind) => usage[KINDS[kind]])),
);

const Chunk = v.object({
  type: v.string(),
  text: Unknown,
  argumentsDelta: Unknown,
  name: Unknown,
  usage: lenient(Usage),
  reason: lenient(v.object({ kind: v.string() })),
});

/** Deltas packed together, with the gaps between them. A run of tool calls has no `texts`. */
const Run = v.object({ dt: v.fallback(v.array(Count), []), texts: lenient(v.array(v.unknown())) });

function ofRun(start: number, { dt, texts }: v.InferOutput<typeof Run>): Unplaced | undefined {
  const first = texts?.findIndex(Boolean) ?? 0;
  if (first >= 0)
    return { kind: 'first-token', time: dt.slice(0, first).reduce((time, gap) => time + gap, start) };
}

/** From 0.1.3, an attempt's chunks are inside the event that ends it. A run of deltas has `time0`. */
const StreamRecord = v.object({
  time0: lenient(Instant),
  time: lenient(Instant),
  chunk: lenient(Chunk),
  ...Run.entries,
});
const AttemptEnd = v.object({
  message: lenient(v.object({ id: lenient(Name), source: lenient(Route) })),
  usage: lenient(Usage),
  interrupted: Unknown,
  stream: lenient(listOf(StreamRecord)),
});

type Unplaced<Each = Fact> = Each extends Fact ? Omit<Each, 'seq' | 'time'> & { time?: number } : never;
type Translate = (data: unknown) => Unplaced | Unplaced[] | undefined;

const from =
  <Schema extends v.GenericSchema>(
    schema: Schema,
    translate: (data: v.InferOutput<Schema>) => ReturnType<Translate>,
  ): Translate =>
  (data) => {
    const parsed = v.safeParse(schema, data);
    return parsed.success ? translate(parsed.output) : undefined;
  };

function ofChunk(chunk: v.InferOutput<typeof Chunk>): Unplaced | undefined {
  if (chunk.type.endsWith('-delta'))
    return chunk.text || chunk.argumentsDelta || chunk.name ? { kind: 'first-token' } : undefined;
  if (chunk.type === 'usage' && chunk.usage) return { kind: 'tokens', tokens: chunk.usage };
  if (chunk.reason?.kind === 'error' || chunk.reason?.kind === 'aborted')
    return { kind: 'attempt-end', outcome: 'failed' };
}

const ofAttemptEnd = from(AttemptEnd, ({ message, usage, interrupted, stream = [] }) => {
  const streamed = stream.flatMap((record): Unplaced | [] => {
    if (record.time0 !== undefined) return ofRun(record.time0, record) ?? [];
    const fact = record.chunk && ofChunk(record.chunk);
    return fact ? { ...fact, time: record.time } : [];
  });
  const failed = streamed.some(({ kind }) => kind === 'attempt-end');
  // dsh can discard a finished reply, such as one cut at a lowered output limit, and send the request again.
  const isDiscarded = !message && !failed && stream.at(-1)?.chunk?.type === 'finish';
  const outcome = isDiscarded || (message && !interrupted) ? 'ok' : failed ? 'failed' : 'stopped';
  return [
    ...streamed.filter(({ kind }) => kind !== 'attempt-end'),
    {
      kind: 'attempt-end',
      outcome,
      isDiscarded,
      route: message?.source,
      tokens: usage,
      messageId: message?.id,
    },
  ];
});

/** dsh logs the request of a web search, without its usage or its account. */
const SEARCH_PROVIDER = 'deepseek-search';

const EVENTS = new Map<string, Translate>(
  Object.entries({
    'step/start': from(v.object({ turn: lenient(Count) }), ({ turn }) => ({ kind: 'step-start', turn })),
    'step/end': () => ({ kind: 'step-end' }),
    'turn/end': () => ({ kind: 'step-end' }),
    'llm/retry-started': () => ({ kind: 'retry' }),
    'user/message': from(v.object({ id: Name }), ({ id }) => ({ kind: 'message', id })),
    'request/header': from(v.object({ header: v.object({ config: Route }) }), ({ header }) => ({
      kind: 'route',
      route: header.config,
    })),
    'request/context': from(v.object({ contextWindow: lenient(Count) }), ({ contextWindow }) => ({
      kind: 'window',
      size: contextWindow || undefined,
    })),
    'assistant/chunk': from(v.object({ chunk: Chunk }), ({ chunk }) => ofChunk(chunk)),
    'assistant/message': ofAttemptEnd,
    'assistant/attempt': ofAttemptEnd,
    'tool/call': from(v.object({ callId: Name }), ({ callId }) => ({ kind: 'tool-start', callId })),
    'tool/result': from(v.object({ message: v.object({ source: v.object({ callId: Name }) }) }), (data) => ({
      kind: 'tool-end',
      callId: data.message.source.callId,
    })),
    'compaction/start': () => ({ kind: 'compaction-start' }),
    'compaction/summary': from(v.looseObject({ usage: lenient(Usage) }), (data) => ({
      kind: 'compacted',
      route: v.parse(lenient(Route), data),
      tokens: data.usage,
    })),
    'web/deepseek-search-llm-request': from(v.object({ body: v.object({ model: Name }) }), ({ body }) => ({
      kind: 'side-request',
      route: { provider: SEARCH_PROVIDER, model: body.model },
    })),
    'session/end-seed': from(v.object({ inherited: v.literal(true) }), () => ({ kind: 'inherited-end' })),
  } satisfies Record<string, Translate>),
);

/** 0.1.2 packs a run of deltas into one record of a history page. */
const isPackedRun = (type: string) => type.startsWith('chunkrow/');

/** Cheap, since nearly all events of a log are these. */
export function isDelta({ type, data }: DshEvent): boolean {
  const chunk = type === 'assistant/chunk' && (data as { chunk?: { type?: unknown } } | null)?.chunk;
  return isPackedRun(type) || (!!chunk && String(chunk.type).endsWith('-delta'));
}

/** Every event but a delta gives at least one fact, and the last has the event's own time. */
export function factsOf(event: DshEvent): Fact[] {
  const { type, seq, time, data } = event;
  const told = (isPackedRun(type) ? from(Run, (run) => ofRun(time, run)) : EVENTS.get(type))?.(data);
  const facts: Unplaced[] = [told ?? (isDelta(event) ? [] : ({ kind: 'other' } as const))].flat();
  return facts.map((fact) => ({ ...fact, seq, time: fact.time ?? time }));
}

/** After these events a session's figures have changed. */
const changesUsage = ({ type }: DshEvent): boolean =>
  /^(assistant\/(message|attempt)|llm\/retry|(step|turn|compaction)\/end)$/.test(type);

/** Of a session that the page does not follow, the current wire sends no events, and projections stand in. */
export function isWorthReading(notice: SessionNotice, hearsEvents: boolean): boolean {
  if (notice.kind === 'event') return changesUsage(notice.event);
  if (notice.kind === 'running') return !notice.running;
  if (notice.kind === 'projection')
    return (
      notice.key === 'title' ||
      (!hearsEvents && (notice.key === 'tokenUsage' || notice.key === 'contextPressure'))
    );
  return notice.kind === 'unloaded';
}
