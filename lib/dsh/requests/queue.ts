import * as v from 'valibot';
import { Count } from '../../messages/fields.ts';
import { redact } from '../../requests/redact.ts';
import { listOf, type SessionRow } from '../schemas.ts';

const MAX_QUEUE = 1000;
const PREVIEW_LENGTH = 80;

/** The host logs the id of the call that brought a prompt. Ours begin with this. */
export const OWN_CALL = 'lifeline-';

/** A prompt that waits for a turn. One queued before the events that were read has no details. */
export interface QueuedPrompt {
  preview?: string;
}

const Message = v.object({ content: listOf(v.object({ text: v.string() })) });
const Sourced = v.object({ source: v.object({ kind: v.literal('user'), rpcId: v.optional(v.string()) }) });
const Splice = v.object({
  target: v.literal('next-turn'),
  start: v.pipe(Count, v.maxValue(MAX_QUEUE)),
  removedCount: v.optional(Count),
  inserted: v.array(v.unknown()),
});
const Inbox = v.object({ 'next-turn': v.array(v.unknown()) });
const Items = listOf(v.object({ placement: v.literal('queued'), message: v.unknown() }));

export const isByUser = (message: unknown) =>
  v.is(Sourced, message) && !message.source.rpcId?.startsWith(OWN_CALL);

function previewOf(message: unknown): string | undefined {
  const parsed = v.safeParse(Message, message);
  const text = parsed.success ? parsed.output.content[0]?.text : undefined;
  return text && redact(text.slice(0, 1000)).slice(0, PREVIEW_LENGTH);
}

export function spliced(queue: QueuedPrompt[], data: unknown): QueuedPrompt[] {
  if (!v.is(Splice, data)) return queue;
  const known = Array.from({ length: Math.max(queue.length, data.start) }, (_, index) => queue[index] ?? {});
  const inserted = data.inserted.slice(0, MAX_QUEUE).map((message) => ({ preview: previewOf(message) }));
  return known.toSpliced(data.start, data.removedCount ?? 0, ...inserted).slice(0, MAX_QUEUE);
}

/** The whole queue, from a host that announces it. */
export function queueOf(items: unknown[]): QueuedPrompt[] {
  return v.parse(Items, items.slice(0, MAX_QUEUE)).map(({ message }) => ({ preview: previewOf(message) }));
}

/** The whole queue, from a host that keeps it as a projection. The end of a log may not show how it came about. */
export function readProjectedQueue(session: SessionRow | undefined): QueuedPrompt[] | undefined {
  const inbox = session?.projections?.values.inbox;
  if (!v.is(Inbox, inbox)) return;
  return inbox['next-turn'].slice(0, MAX_QUEUE).map((message) => ({ preview: previewOf(message) }));
}
