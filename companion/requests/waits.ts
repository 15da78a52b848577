import { randomUUID } from 'node:crypto';
import type { Wait } from '../../lib/companion/protocol.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import type { Core } from '../core.ts';

/** The requests that have not gone out yet. */
export class Waits {
  readonly #open = new Set<() => Wait>();
  readonly #poked = new Emitter();
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
    core.settings.changed.on(() => this.poke(), core.lifetime);
    core.lifetime.addEventListener('abort', () => this.poke());
  }

  list(): Wait[] {
    return [...this.#open].map((view) => view());
  }

  /** Makes each wait look again at how long it has left. */
  poke(): void {
    this.#poked.emit();
  }

  /** Resolves when `leftMs` gives no more, on Stop, or when the plugin is unloaded. */
  async wait(facts: Omit<Wait, 'id' | 'until'>, leftMs: () => number, stop?: AbortSignal): Promise<void> {
    const { changed, lifetime } = this.#core;
    const isOver = () => stop?.aborted || lifetime.aborted || leftMs() <= 0;
    if (isOver()) return;
    const id = randomUUID();
    const view = () => ({ ...facts, id, until: Date.now() + Math.ceil(Math.max(0, leftMs())) });
    const over = new AbortController();
    const { promise, resolve } = Promise.withResolvers<void>();
    let timer: NodeJS.Timeout | undefined;
    const look = () => {
      clearTimeout(timer);
      if (isOver()) resolve();
      else timer = setTimeout(look, Math.ceil(leftMs()));
    };
    this.#poked.on(look, over.signal);
    stop?.addEventListener('abort', look, { signal: over.signal });
    this.#open.add(view);
    changed.emit();
    look();
    await promise;
    clearTimeout(timer);
    over.abort();
    this.#open.delete(view);
    changed.emit();
  }
}

/** For `Waits.wait`: what is left of `ms`, counted from now. */
export function countdown(ms: () => number): () => number {
  const began = performance.now();
  return () => began + ms() - performance.now();
}
