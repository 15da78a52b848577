import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const SLICES_PER_SECOND = 50;

/** One direction of a network link, shared by all its connections. */
export class Link {
  delayMs = () => 0;
  bytesPerSecond = Infinity;
  #freeAt = 0;

  /**
   * Returns a function that carries bytes to `socket` in order, and `null` as the end of the stream.
   * Nothing is delivered while `gate` is pending.
   */
  lane(socket: Socket, gate: () => Promise<void> | undefined): (bytes: Buffer | null) => Promise<void> {
    let queue = Promise.resolve();
    return (bytes) => {
      const dueAt = performance.now() + this.delayMs();
      queue = queue.then(async () => {
        await sleepUntil(dueAt);
        let rest = bytes;
        while (rest?.length && !socket.destroyed) {
          const slice = rest.subarray(0, Math.ceil(this.bytesPerSecond / SLICES_PER_SECOND));
          await this.#transmit(slice.length, dueAt);
          await gate();
          socket.write(slice);
          rest = rest.subarray(slice.length);
        }
        if (bytes) return;
        await gate();
        socket.end();
      });
      return queue;
    };
  }

  /** Counts from when the bytes were ready, not from now, so that late timers do not lower the rate. */
  #transmit(size: number, readyAt: number) {
    if (this.bytesPerSecond === Infinity) return;
    this.#freeAt = Math.max(this.#freeAt, readyAt) + (size / this.bytesPerSecond) * 1000;
    return sleepUntil(this.#freeAt);
  }
}

async function sleepUntil(time: number) {
  // A timer can fire a little early.
  while (performance.now() < time) await sleep(Math.max(1, time - performance.now()));
}

/** Numbers in [0, 1) that repeat for a seed: a linear congruential generator. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
