import { RemoteError, RemoteStreamCarrierError } from '../wire/errors.ts';
import type { RemoteStream, RemoteStreamOptions, StreamItem } from './remote-stream.ts';

type Frame<Page, Entry> = { type: 'opened'; cursor: number; page: Page } | { type: 'entry'; entry: Entry };

export type JournalChange<Page, Entry> =
  | { type: 'replace' | 'prepend'; page: Page; entries: Entry[]; hasMore: boolean }
  | { type: 'append'; entry: Entry };

export interface JournalOptions<Page, Entry> {
  name: string;
  emptyCursor: number;
  entries(page: Page): Entry[];
  hasMore(page: Page): boolean;
  first(entry: Entry): number;
  last(entry: Entry): number;
  publish(change: JournalChange<Page, Entry>): void;
  carrierFailed?(error: Error): void;
  failed(error: unknown): void;
}

export interface StreamFactory {
  $stream<Item>(options: RemoteStreamOptions<Item>): RemoteStream<Item>;
}

/** The base class of dsh's session history: a snapshot, then entries in order, with gaps read back by page. */
export abstract class JournalStream<Page, Entry> {
  private readonly options: JournalOptions<Page, Entry>;
  private readonly stream: RemoteStream<Frame<Page, Entry>>;
  private request: object = {};
  private generation = 0;
  private head?: number;
  private cursor: number;
  private done?: Promise<void>;

  constructor(remote: StreamFactory, options: JournalOptions<Page, Entry>) {
    this.options = options;
    this.cursor = options.emptyCursor;
    this.stream = remote.$stream({
      name: options.name,
      open: (signal) => this.follow(this.request, signal),
      ended: (accepted) =>
        accepted
          ? new RemoteStreamCarrierError(`${options.name} ended without a terminal result`)
          : this.violation('ended before its opening cursor'),
      carrierFailed: options.carrierFailed,
    });
  }

  protected abstract follow(request: object, signal: AbortSignal): AsyncIterable<Frame<Page, Entry>>;
  protected abstract readPage(request: object, through: number, signal: AbortSignal): Promise<Page>;
  protected abstract repairRequest(request: object): object;

  get signal() {
    return this.stream.signal;
  }

  async open(request: object) {
    this.request = request;
    try {
      const first = await this.stream[Symbol.asyncIterator]().next();
      if (first.done) throw this.violation('ended before its opening cursor');
      this.startGeneration(first.value);
    } catch (error) {
      await this.stream.dispose();
      throw error;
    }
    this.done = this.consume();
  }

  async prepend(request: object) {
    const page = await this.readPage(request, this.cursor, this.signal);
    this.publishPage('prepend', page, (this.head ?? 0) - 1);
  }

  restart() {
    this.stream.restart();
  }

  /** Rejects with whatever `failed` threw earlier, as dsh's does. */
  async dispose() {
    await this.stream.dispose();
    await this.done;
  }

  // Not `for await`, which would cancel the host's stream on a throw. dsh leaves it open and unread.
  private async consume() {
    const items = this.stream[Symbol.asyncIterator]();
    try {
      for (let next = await items.next(); !next.done; next = await items.next()) {
        const { generation, value, signal } = next.value;
        if (generation !== this.generation) this.startGeneration(next.value);
        else if (value.type === 'opened') throw this.violation('emitted more than one opening cursor');
        else await this.acceptEntry(value.entry, signal);
      }
    } catch (error) {
      if (!this.signal.aborted) this.options.failed(error);
    }
  }

  private startGeneration({ generation, value, accept }: StreamItem<Frame<Page, Entry>>) {
    if (value.type !== 'opened') throw this.violation('emitted an entry before its opening cursor');
    if (value.cursor < this.cursor) throw this.violation('resumed at a cursor behind the last applied entry');
    this.generation = generation;
    accept();
    this.publishPage('replace', value.page, value.cursor);
  }

  private async acceptEntry(entry: Entry, signal: AbortSignal) {
    const [first, last] = [this.options.first(entry), this.options.last(entry)];
    if (last <= this.cursor) return;
    if (first <= this.cursor) throw this.violation('emitted a partially overlapping entry');
    if (first > this.cursor + 1) return this.refill(last, signal);
    this.head ??= first;
    this.cursor = last;
    this.options.publish({ type: 'append', entry });
  }

  private async refill(through: number, signal: AbortSignal) {
    try {
      const page = await this.readPage(this.repairRequest(this.request), through, signal);
      this.publishPage('replace', page, through);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  private publishPage(type: 'replace' | 'prepend', page: Page, through: number) {
    const { first, last, emptyCursor } = this.options;
    const entries = [...this.options.entries(page)];
    const ranges = entries.map((entry) => ({ from: first(entry), to: last(entry) }));
    if ((ranges.at(-1)?.to ?? emptyCursor) !== through)
      throw this.violation('page did not end at its cursor');
    if (ranges.slice(1).some(({ from }, index) => from - 1 !== ranges[index]?.to)) {
      throw this.violation('page contains discontinuous entries');
    }
    this.head = ranges[0]?.from;
    if (type === 'replace') this.cursor = through;
    this.options.publish({ type, page, entries, hasMore: this.options.hasMore(page) });
  }

  private violation(what: string) {
    return new RemoteError('gateway/internal', `${this.options.name} ${what}`);
  }
}
