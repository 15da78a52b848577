/// <reference types="vite/client" />
import { HostRefusal } from '../../dsh/http.ts';
import type { Stretch } from '../../usage/reading.ts';
import { Emitter } from '../../util/emitter.ts';
import InlineWorker from './in-worker.ts?worker&inline';
import type { LogJob, LogReply, LogTask } from './log-job.ts';

/** A worker that has had no job for this long gives its memory back. */
const IDLE_MS = 60_000;

interface Pending {
  stretches: Stretch[];
  resolve(stretches: Stretch[]): void;
  reject(error: Error): void;
}

/** The tab's end of the worker. That is made from a blob, because only the page's own origin may call dsh. */
export class LogWorker {
  /** The page may not have one. */
  isBarred = false;
  /** The worker has found that the host lacks this endpoint. */
  readonly endpointMissing = new Emitter<[endpoint: string]>();
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #worker: Worker | undefined;
  #idle: ReturnType<typeof setTimeout> | undefined;

  start(): void {
    if (this.#worker || this.isBarred) return;
    const bar = () => {
      this.isBarred = true;
      this.stop();
    };
    try {
      this.#worker = new InlineWorker({ name: 'Lifeline usage' });
      this.#worker.addEventListener('message', ({ data }) => this.#accept(JSON.parse(data)));
      this.#worker.addEventListener('error', bar);
      this.#stopWhenIdle();
    } catch {
      bar();
    }
  }

  stop(): void {
    clearTimeout(this.#idle);
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#pending.values()) reject(new Error('The worker has ended.'));
    this.#pending.clear();
  }

  read(job: LogTask): Promise<Stretch[]> {
    this.start();
    return new Promise((resolve, reject) => {
      if (!this.#worker) throw new Error('The page may have no worker.');
      const id = ++this.#lastId;
      this.#pending.set(id, { stretches: [], resolve, reject });
      this.#worker.postMessage(JSON.stringify({ id, ...job } satisfies LogJob));
    });
  }

  #accept(reply: LogReply): void {
    const pending = this.#pending.get(reply.id);
    if (!pending) return;
    if ('failure' in reply) {
      const { code, message } = reply.failure;
      for (const endpoint of reply.missingEndpoints) this.endpointMissing.emit(endpoint);
      pending.reject(code === undefined ? new Error(message) : new HostRefusal(code, message));
    } else {
      pending.stretches.push(reply.stretch);
      if (!reply.stretch.isLast) return;
      pending.resolve(pending.stretches);
    }
    this.#pending.delete(reply.id);
    this.#stopWhenIdle();
  }

  #stopWhenIdle(): void {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#pending.size === 0 && this.stop(), IDLE_MS);
  }
}
