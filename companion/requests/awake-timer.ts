const TICK_MS = 1000;
/** A tick that comes later than this was slept through. */
const LATE_MS = 2000;

/**
 * Counts only time in which the host runs. Whether a plain timer counts sleep depends on the system, and a laptop
 * that wakes must not give up every hold before its user can look.
 */
export class AwakeTimer {
  /** When it will fire by the wall clock, if the host stays awake. */
  at = 0;
  #leftMs: number;
  #timer: NodeJS.Timeout | undefined;
  readonly #onDue: () => void;
  readonly #onMoved: () => void;

  constructor(ms: number, onDue: () => void, onMoved: () => void) {
    this.#leftMs = ms;
    this.#onDue = onDue;
    this.#onMoved = onMoved;
    this.at = Date.now() + ms;
    this.#tick();
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }

  #tick(): void {
    const planned = Math.min(this.#leftMs, TICK_MS);
    const began = Date.now();
    this.#timer = setTimeout(() => {
      const elapsed = Date.now() - began;
      const isContinuous = elapsed >= 0 && elapsed <= planned + LATE_MS;
      if (isContinuous) this.#leftMs -= elapsed;
      if (this.#leftMs <= 0) return this.#onDue();
      this.#tick();
      if (isContinuous) return;
      this.at = Date.now() + this.#leftMs;
      this.#onMoved();
    }, planned);
  }
}
