/** A queue with one reader, who waits for the next item until the queue fails or `signal` aborts. */
export class Inbox<Item> {
  private readonly items: Item[] = [];
  private failure?: { error: unknown };
  private wake?: () => void;

  constructor(signal: AbortSignal) {
    onAbort(signal, () => this.fail(signal.reason));
  }

  push(item: Item) {
    this.items.push(item);
    this.wake?.();
  }

  fail(error: unknown) {
    this.failure ??= { error };
    this.wake?.();
  }

  async *[Symbol.asyncIterator]() {
    while (!this.failure) {
      if (this.items.length > 0) yield this.items.shift() as Item;
      else await new Promise<void>((resolve) => (this.wake = resolve));
    }
    throw this.failure.error;
  }
}

/** Hands each item to everyone who listens at that moment. */
export class Broadcast<Item> {
  private readonly inboxes = new Set<Inbox<Item>>();

  listen(signal: AbortSignal) {
    const inbox = new Inbox<Item>(signal);
    this.inboxes.add(inbox);
    onAbort(signal, () => this.inboxes.delete(inbox));
    return inbox;
  }

  publish(item: Item) {
    for (const inbox of this.inboxes) inbox.push(item);
  }
}

export function onAbort(signal: AbortSignal, listener: () => void) {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
}

export const aborted = (signal: AbortSignal) =>
  new Promise<void>((resolve) => onAbort(signal, () => resolve()));

/** Resolves after `ms`, or as soon as `signal` aborts. It uses the global timers, which a test can fake. */
export function sleep(ms: number, signal: AbortSignal) {
  return new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, ms);
    onAbort(signal, () => {
      clearTimeout(timer);
      resolve();
    });
  });
}
