const FLOOR_MS = 1000;
const CEILING_MS = 20_000;
const SAMPLES = 8;
const FRESH_MS = 60_000;

/** How long to wait for the host before silence means something, learnt from this link's round trips. */
export class Patience {
  #samples: { at: number; ms: number }[] = [];
  #strikes = 0;

  get ms(): number {
    const recent = this.#samples.filter(({ at }) => Date.now() - at < FRESH_MS).map(({ ms }) => ms);
    // No samples are taken while frames flow, and one slow moment must not last for ever.
    const roundTrip = recent.length > 0 ? Math.max(...recent) : Math.min(...this.roundTrips);
    const base = this.#samples.length > 0 ? Math.max(FLOOR_MS, 3 * roundTrip) : FLOOR_MS;
    return Math.min(CEILING_MS, base * 2 ** this.#strikes);
  }

  get hasStrikes(): boolean {
    return this.#strikes > 0;
  }

  get roundTrips(): number[] {
    return this.#samples.map(({ ms }) => ms);
  }

  observe(ms: number): void {
    this.#samples = [...this.#samples, { at: Date.now(), ms }].slice(-SAMPLES);
  }

  /** Opening a socket takes two round trips at least: one to connect, and one to upgrade. */
  observeDial(dialedAt: number): void {
    this.observe(Math.round((Date.now() - dialedAt) / 2));
  }

  /** Each link given up on in a row doubles the wait, so a link that is only slow is not replaced for ever. */
  strike(): void {
    this.#strikes++;
  }

  forgive(): void {
    this.#strikes = 0;
  }
}
