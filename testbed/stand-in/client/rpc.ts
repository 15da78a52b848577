import type { CallResult } from '../wire/frames.ts';

/** Like dsh's own ids, these need no secure context. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join('-');

/** Unary calls, with no timeout, through whatever `fetch` is at the time. */
export const rpc = {
  async call(channel: string, method: string, payload: unknown, signal?: AbortSignal): Promise<CallResult> {
    const rpcId = randomId();
    const response = await globalThis.fetch(`${channel}/${method}`.slice(1), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId, method, payload }),
      signal,
    });
    if (!response.ok) throw new Error(`transport failure for ${channel}/${method}: HTTP ${response.status}`);
    const reply = await response.json();
    if (reply.rpcId !== rpcId) throw new Error(`rpcId mismatch for ${method}`);
    return reply.result;
  },
};
