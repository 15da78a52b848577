import { REPORTED_PROJECTIONS } from '../reported.ts';

/** The start of a frame on the legacy wire. The releases that speak it are final, and so is their key order. */
const HEAD =
  /^\{"type":"server-request","rpcId":"([^"]*)","method":"([^"]*)","payload":\{"type":"[^"]*"(?:,"sessionId":"([^"]*)"(?:,"event":\{"type":"([^"]*)","seq":(\d+)|,"lastSeq":(-?\d+)|,"key":"([^"]*)")?)?/;

export interface FrameHead {
  rpcId: string;
  method: string;
  sessionId: string | undefined;
  /** The type of a session event, or the key of a projection. */
  topic: string | undefined;
  /** The session's newest event, as far as this frame tells. */
  seq: number | undefined;
}

/** Reads what a frame is about without parsing it, which dsh does anyway. */
export function readHead(text: string): FrameHead | undefined {
  const match = HEAD.exec(text);
  if (!match) return;
  const [, rpcId = '', method = '', sessionId, eventType, eventSeq, lastSeq, key] = match;
  const seq = eventSeq ?? lastSeq;
  return { rpcId, method, sessionId, topic: eventType ?? key, seq: seq === undefined ? seq : Number(seq) };
}

const UNREPORTED = /^(question|approval)\/|^session\/(jobs|subscribed)$|^host\/workspace/;

/** Whether a frame is of interest outside the page. */
export function isReported({ method, topic = '' }: FrameHead): boolean {
  return method === 'session/projection' ? REPORTED_PROJECTIONS.includes(topic) : !UNREPORTED.test(method);
}
