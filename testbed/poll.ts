import { setTimeout as sleep } from 'node:timers/promises';

export type Truthy<Value> = Exclude<Value, false | 0 | '' | null | undefined>;

/** Resolves with the first truthy result. A throw means "not yet", and the last one is the timeout's cause. */
export async function poll<Value>(
  what: string,
  check: () => Value | Promise<Value>,
  timeoutMs = 60_000,
): Promise<Truthy<Value>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  do {
    try {
      const value = await check();
      if (value) return value as Truthy<Value>;
    } catch (error) {
      cause = error;
    }
    await sleep(50);
  } while (Date.now() < deadline);
  throw new Error(`Waited ${timeoutMs} ms for ${what}`, { cause });
}
