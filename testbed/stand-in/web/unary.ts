import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Backend } from '../host/backend.ts';
import { toWireError } from '../wire/errors.ts';
import { type CallResult, isRecord } from '../wire/frames.ts';

export interface Reply {
  status: number;
  text: string;
  type?: string;
  headers?: Record<string, string>;
}

export const NOT_FOUND: Reply = { status: 404, text: 'not found' };

/** Answers `POST /api/<endpoint>`. A call that the method refuses is still HTTP 200. */
export async function answerCall(
  { gateway, faults, received }: Backend,
  endpoint: string,
  request: IncomingMessage,
) {
  const record = (payload?: unknown) => received.push({ type: 'call', time: Date.now(), endpoint, payload });
  const refuse = (status: number, text: string): Reply => {
    gateway.violations.push(`${endpoint}: ${text}`);
    return { status, text };
  };
  if (request.method !== 'POST' || !gateway.has(endpoint)) {
    record();
    return NOT_FOUND;
  }
  if (request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== 'application/json') {
    return refuse(415, 'content type must be application/json');
  }
  const body = await json(request).catch(() => undefined);
  if (body === undefined) return refuse(400, 'body is not JSON');

  const { type, rpcId, method, payload } = isRecord(body) ? body : ({} as Record<string, unknown>);
  record(payload);
  let result: CallResult;
  try {
    if (type !== 'client-request' || typeof rpcId !== 'string' || method !== endpoint) {
      throw gateway.refuse('gateway/bad-request', endpoint, 'invalid client-request message');
    }
    result = { ok: true, value: faults.onResult(endpoint, await gateway.call(endpoint, payload)) };
  } catch (error) {
    result = { ok: false, error: toWireError(error) };
  }
  const envelope = {
    type: 'server-response',
    rpcId: typeof rpcId === 'string' ? rpcId : 'invalid-request',
    result,
  };
  return { status: 200, type: 'application/json', text: JSON.stringify(envelope) };
}
