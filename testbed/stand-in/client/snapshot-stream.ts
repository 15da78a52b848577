import { RemoteError } from '../wire/errors.ts';
import type { RemoteStream } from './remote-stream.ts';

interface SnapshotOptions<Item> {
  name: string;
  isSnapshot(item: Item): boolean;
  replace(item: Item): void;
  update(item: Item): void;
  failed(error: unknown): void;
}

/** A stream whose every generation is one snapshot and then changes to it. */
export class RemoteSnapshotStream<Item> {
  private readonly stream: RemoteStream<Item>;
  private readonly options: SnapshotOptions<Item>;
  private done?: Promise<void>;

  constructor(stream: RemoteStream<Item>, options: SnapshotOptions<Item>) {
    this.stream = stream;
    this.options = options;
  }

  start() {
    this.done ??= this.consume().catch(this.options.failed);
  }

  restart() {
    this.stream.restart();
  }

  async dispose() {
    await this.stream.dispose();
    await this.done;
  }

  private async consume() {
    let generation = 0;
    for await (const item of this.stream) {
      const first = item.generation !== generation;
      if (first !== this.options.isSnapshot(item.value)) {
        throw new RemoteError('gateway/internal', `${this.options.name} must open with its only snapshot`);
      }
      generation = item.generation;
      if (first) {
        this.options.replace(item.value);
        item.accept();
      } else this.options.update(item.value);
    }
  }
}
