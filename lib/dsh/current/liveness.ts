import type { Link } from '../../link/link.ts';
import { outlastPause } from '../../link/pause.ts';
import type { TappedSocket } from '../../link/socket-tap.ts';
import { within } from '../../util/async.ts';
import { Emitter } from '../../util/emitter.ts';

/** How long one history frame may be in transit: 18 MB at 0.3 MB/s. Nothing shows that it is on its way. */
export const LARGE_FRAME_MS = 60_000;

/** Asks the host for something that it refuses at once. */
type SendProbe = (onAnswer: () => void) => void;

/** Whether the mux socket still carries frames, given that all of them may be queued behind a large one. */
export class Liveness {
  /** A history was cancelled before it came. Until a later probe is answered, it may still be in transit. */
  readonly historyCancelled = new Emitter();
  readonly #socket: TappedSocket;
  readonly #link: Link;
  readonly #sendProbe: SendProbe;
  /** The streams on the wire whose history frame may be in transit. */
  readonly #histories = new Map<string, 'wanted' | 'cancelled'>();

  constructor(socket: TappedSocket, link: Link, sendProbe: SendProbe) {
    this.#socket = socket;
    this.#link = link;
    this.#sendProbe = sendProbe;
  }

  awaitHistory(source: string): void {
    this.#histories.set(source, 'wanted');
  }

  heardFrom(source: string): void {
    this.#histories.delete(source);
  }

  cancelled(source: string): void {
    if (!this.#histories.has(source)) return;
    this.#histories.set(source, 'cancelled');
    this.historyCancelled.emit();
  }

  /** How long the host has owed an answer and sent nothing. */
  get blockedMs(): number {
    return Date.now() - (this.#socket.askedAt ?? Date.now());
  }

  /** Resolves after a round trip. */
  probe(): Promise<true> {
    const sentAt = Date.now();
    const ahead = [...this.#histories];
    this.#socket.askedAt ??= sentAt;
    return new Promise((resolve) =>
      this.#sendProbe(() => {
        if (ahead.length === 0) this.#link.patience.observe(Date.now() - sentAt);
        for (const [source, state] of ahead) if (state === 'cancelled') this.#histories.delete(source);
        resolve(true);
      }),
    );
  }

  async isAlive(): Promise<boolean> {
    const wait = this.#histories.size > 0 ? LARGE_FRAME_MS : this.#link.patience.ms;
    this.probe();
    // The answer queues behind earlier frames, and any one of those shows life just as well.
    const heard = this.#socket.nextFrame();
    const alive =
      (await within(wait, heard)) ?? (await Promise.race([heard, outlastPause(this.#link, this.#socket)]));
    return alive ?? false;
  }
}
