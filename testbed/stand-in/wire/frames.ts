import type { WireError } from './errors.ts';

export type ClientFrame =
  | { type: 'open'; streamId: string; endpoint: string; payload: unknown }
  | { type: 'cancel'; streamId: string };

export type HostFrame =
  | { type: 'item'; streamId: string; value?: unknown }
  | { type: 'end'; streamId: string }
  | { type: 'error'; streamId: string; error: WireError };

export type CallResult<Value = unknown> = { ok: true; value: Value } | { ok: false; error: WireError };

/** An item of the `$events` stream. */
export type ForwardedFrame =
  | { type: 'ready'; clientId: string; host: { home: string } }
  | { type: 'emit'; event: string; args: unknown[] }
  | { type: 'waterfall'; event: string; eventId: string; agentId: string; request: object }
  | { type: 'cancel'; eventId: string };

export type WaterfallOutcome =
  | { kind: 'next' }
  | { kind: 'result'; value?: unknown }
  | { kind: 'rejected'; error: { name: string; message: string } };

export type StreamOpener = (
  endpoint: string,
  payload: unknown,
  signal: AbortSignal,
) => AsyncIterable<unknown>;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whether `value` has these keys and no other. A key that ends in `?` may be missing. */
export function hasExactKeys(value: unknown, keys: string[]): value is Record<string, unknown> {
  return (
    isRecord(value) &&
    keys.every((key) => key.endsWith('?') || Object.hasOwn(value, key)) &&
    Object.keys(value).every((key) => keys.includes(key) || keys.includes(`${key}?`))
  );
}

const isName = (value: unknown) => typeof value === 'string' && value !== '';

const isWireError = (error: unknown) =>
  hasExactKeys(error, ['code', 'message', 'details']) && isRecord(error.details);

function parseFrame(text: string, keysByType: Record<string, string[]>) {
  const frame = JSON.parse(text);
  const keys = keysByType[frame?.type];
  const valid =
    Array.isArray(keys) &&
    hasExactKeys(frame, ['type', 'streamId', ...keys]) &&
    isName(frame.streamId) &&
    (frame.type !== 'open' || isName(frame.endpoint)) &&
    (frame.type !== 'error' || isWireError(frame.error));
  if (!valid) throw new TypeError(`invalid Remote stream frame: ${text.slice(0, 200)}`);
  return frame as unknown;
}

export const parseClientFrame = (text: string) =>
  parseFrame(text, { open: ['endpoint', 'payload'], cancel: [] }) as ClientFrame;

export const parseHostFrame = (text: string) =>
  parseFrame(text, { item: ['value?'], end: [], error: ['error'] }) as HostFrame;
