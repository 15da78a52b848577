import { onAbort } from '../wire/async.ts';
import { RemoteStreamCarrierError, toRemoteError } from '../wire/errors.ts';
import type { Observable } from './observable.ts';

export interface RemoteStreamOptions<Item> {
  name: string;
  open(signal: AbortSignal): AsyncIterable<Item>;
  /** What it means that the host ended a generation. A carrier error opens another. */
  ended(accepted: boolean): Error;
  carrierFailed?(error: Error): void;
}

export interface StreamItem<Item> {
  generation: number;
  value: Item;
  signal: AbortSignal;
  /** Marks the generation's first item as good, which forgives earlier losses. */
  accept(): void;
}

/** One logical stream across lost sockets. No generation has a deadline, which is defect D4. */
export class RemoteStream<Item> {
  private readonly connection: { generation: Observable<unknown> };
  private readonly options: RemoteStreamOptions<Item>;
  private readonly lifetime = new AbortController();
  private readonly items = this.read();
  private current?: AbortController;
  private losses = 0;

  constructor(connection: { generation: Observable<unknown> }, options: RemoteStreamOptions<Item>) {
    this.connection = connection;
    this.options = options;
  }

  get signal() {
    return this.lifetime.signal;
  }

  restart() {
    this.losses = 0;
    this.current?.abort(new Error(`${this.options.name} generation restarted`));
  }

  async dispose() {
    this.lifetime.abort(new Error(`${this.options.name} disposed`));
    await this.items.return();
  }

  [Symbol.asyncIterator]() {
    return this.items;
  }

  private async *read(): AsyncGenerator<StreamItem<Item>, void> {
    for (let generation = 1; !this.signal.aborted; generation++) {
      const current = new AbortController();
      this.current = current;
      const signal = AbortSignal.any([this.signal, current.signal]);
      let accepted = false;
      const accept = () => {
        accepted = true;
        this.losses = 0;
      };
      try {
        for await (const value of this.options.open(signal)) {
          signal.throwIfAborted();
          yield { generation, value, signal, accept };
        }
        throw this.options.ended(accepted);
      } catch (error) {
        if (!signal.aborted) await this.awaitRetry(error, signal);
      } finally {
        current.abort();
      }
    }
  }

  private async awaitRetry(error: unknown, signal: AbortSignal) {
    if (!(error instanceof RemoteStreamCarrierError)) throw toRemoteError(error);
    this.options.carrierFailed?.(error);
    this.losses++;
    const { generation } = this.connection;
    if (generation.getSnapshot()) {
      if (this.losses > 1) throw toRemoteError(error);
      return;
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const unsubscribe = generation.subscribe(() => generation.getSnapshot() && resolve());
    onAbort(signal, () => resolve());
    await promise.finally(unsubscribe);
  }
}
