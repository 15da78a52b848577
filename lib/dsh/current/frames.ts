import type { Cause } from '../client.ts';

export const EVENTS_ENDPOINT = '$events';
export const HISTORY_ENDPOINT = 'session/follow';

/** Every frame that we send is built here: the host closes the socket on one that it does not expect. */
export function openFrame(streamId: string, endpoint: string, payload: unknown): string {
  return JSON.stringify({ type: 'open', streamId, endpoint, payload });
}

export function cancelFrame(streamId: string): string {
  return JSON.stringify({ type: 'cancel', streamId });
}

/** A frame in the host's voice, which ends one of dsh's streams with a cause. */
export function errorFrame(streamId: string, { code, message }: Cause): string {
  return JSON.stringify({ type: 'error', streamId, error: { code, message, details: {} } });
}

export interface FrameHead {
  type: string;
  streamId: string;
}

const HEAD = /^\{"type":"(\w+)","streamId":"([^"\\]+)"/;

/** Reads whose frame this is. One with its keys in the usual order, up to many megabytes, is not parsed. */
export function readHead(text: string): FrameHead | undefined {
  const [, type, streamId] = HEAD.exec(text) ?? [];
  if (type && streamId) return { type, streamId };
  try {
    const frame = JSON.parse(text);
    if (typeof frame.type === 'string' && typeof frame.streamId === 'string') return frame;
  } catch {
    // A frame that we cannot read is dsh's business.
  }
}

/** The same frame under another stream id. Our ids are random, so one cannot occur earlier in the text. */
export function readdress(text: string, from: string, to: string): string {
  return text.replace(JSON.stringify(from), () => JSON.stringify(to));
}

const EVENT_SEQ = /"value":\{"type":"event".*?"seq":(\d+)/;
const SNAPSHOT = /"value":\{"type":"snapshot"/;
/** From 0.2.2 the projections, of any length, precede it. Quotes inside a text are escaped, so none matches. */
const SNAPSHOT_CURSOR = /"cursor":(-?\d+),"(?:records|hasMore)":/;

/** How far an item of a history stream takes its session. */
export function readSeq(text: string): number | undefined {
  const head = text.slice(0, 2000);
  const seq = (SNAPSHOT.test(head) ? SNAPSHOT_CURSOR.exec(text) : EVENT_SEQ.exec(head))?.[1];
  return seq === undefined ? seq : Number(seq);
}
