import * as v from 'valibot';
import { Time } from '../../messages/fields.ts';
import { addressOf } from '../current/address.ts';
import type { Host } from '../host.ts';
import { openStream } from '../invoke.ts';
import { DshEvent, listOf, type SessionRow } from '../schemas.ts';

const PEEK_TIMEOUT_MS = 10_000;

const Entry = v.object({ event: DshEvent });
const Snapshot = v.object({ type: v.literal('snapshot') });
const StreamRecord = v.union([
  v.object({ time: Time }),
  v.pipe(
    v.object({ time0: Time, dt: v.array(v.number()) }),
    v.transform(({ time0, dt }) => ({ time: dt.reduce((time, gap) => time + gap, time0) })),
  ),
]);
const Streaming = v.object({
  assistantStream: v.object({ activeAttempt: v.object({ stream: listOf(StreamRecord) }) }),
});

const requestFor = (session: SessionRow, options?: object) => ({
  address: addressOf(session),
  maxMessages: 1,
  ...options,
});

/**
 * On the current wire a session's events come only to those who follow it. That would wake a cold session, so
 * follow only one that is running. `onOpen` says that no later event will be missed.
 */
export async function followEvents(
  host: Host,
  session: SessionRow,
  listener: { onOpen(): void; onEvent(event: DshEvent): void },
  signal: AbortSignal,
): Promise<void> {
  const onItem = (item: unknown) => {
    if (v.is(Entry, item)) listener.onEvent(item.event);
    else if (v.is(Snapshot, item)) listener.onOpen();
  };
  await openStream(host, 'followHistory', requestFor(session), onItem, signal);
}

/** Newer hosts log a reply only once it is whole, so a quiet log proves nothing until the reply is looked at. */
export async function peekLastOutput(host: Host, session: SessionRow): Promise<number | undefined> {
  const peek = new AbortController();
  const timer = setTimeout(() => peek.abort(), PEEK_TIMEOUT_MS);
  let time: number | undefined;
  const onItem = (item: unknown) => {
    const snapshot = v.safeParse(Streaming, item);
    if (snapshot.success) time = snapshot.output.assistantStream.activeAttempt.stream.at(-1)?.time;
    peek.abort();
  };
  await openStream(
    host,
    'followHistory',
    requestFor(session, { assistantStream: true }),
    onItem,
    peek.signal,
  ).catch(() => {});
  clearTimeout(timer);
  return time;
}
