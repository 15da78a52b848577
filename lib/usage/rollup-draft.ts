import { entryOf } from '../util/maps.ts';
import { tierOf } from './prices.ts';
import { CELL_SIZE, type Place, type Rollup, type Series } from './rollup.ts';
import type { Row } from './row.ts';
import { measuresOf } from './tally.ts';

/** Every time zone's midnight, and every change of price, falls on a quarter of an hour. */
const SLOT_MS = 900_000;

/** A roll-up, opened for adding and taking out rows. It needs the price list, which no view should load. */
export class RollupDraft {
  readonly #day: number;
  readonly #slots = new Map<string, Map<number, number[]>>();

  constructor(day: number, stored?: Rollup) {
    this.#day = day;
    if (!stored) return;
    const slotsBySeries = stored.series.map((series) => this.#slotsOf(series));
    for (let at = 0; at < stored.cells.length; at += CELL_SIZE) {
      const [index = 0, slot = 0, ...sums] = stored.cells.subarray(at, at + CELL_SIZE);
      slotsBySeries[index]?.set(slot, sums);
    }
  }

  add({ origin, sessionId, workspace }: Place, row: Row, sign: 1 | -1): void {
    const { provider, model, outcome, time } = row;
    const failed = outcome === 'failed';
    const slots = this.#slotsOf({ origin, sessionId, workspace, provider, model, tier: tierOf(row), failed });
    const slot = time - (time % SLOT_MS);
    const before = slots.get(slot);
    const sums = measuresOf(row).map((value, index) => (before?.[index] ?? 0) + sign * value);
    if (sums.some((sum) => Math.abs(sum) >= 1)) slots.set(slot, sums);
    else slots.delete(slot);
  }

  finish(): Rollup {
    const kept = [...this.#slots].filter(([, slots]) => slots.size > 0);
    return {
      day: this.#day,
      series: kept.map(([key]) => JSON.parse(key)),
      cells: new Float64Array(
        kept.flatMap(([, slots], index) => [...slots].flatMap(([slot, sums]) => [index, slot, ...sums])),
      ),
    };
  }

  #slotsOf(series: Series): Map<number, number[]> {
    return entryOf(this.#slots, JSON.stringify(series), () => new Map());
  }
}
