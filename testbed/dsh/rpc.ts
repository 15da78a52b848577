import type { TestHost } from '../host.ts';
import { poll } from '../poll.ts';

export type Driver = Omit<TestHost, 'port' | 'entryPath' | 'provider' | 'stop' | 'start' | 'close'>;

export interface SessionList {
  items: { sessionId: string; running: boolean }[];
}

/** One unary call. Both wires use this envelope. */
export async function post<Result>(
  origin: string,
  method: string,
  payload: object,
  cookie = '',
): Promise<Result> {
  const response = await fetch(`${origin}/api/${method}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', cookie },
    body: JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload }),
  });
  if (!response.ok) throw new Error(`${method}: HTTP ${response.status}`);
  const { result } = await response.json();
  if (!result.ok) throw new Error(`${method}: ${result.error.code}: ${result.error.message}`);
  return result.value;
}

export async function untilIdle(sessionId: string, list: () => Promise<SessionList>): Promise<void> {
  await poll(`the turn of ${sessionId} to end`, async () =>
    (await list()).items.some((row) => row.sessionId === sessionId && !row.running),
  );
}
