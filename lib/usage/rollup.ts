import type { Route } from './row.ts';
import { MEASURE_COUNT } from './tally.ts';

export const utcDayOf = (time: number): number => Math.floor(time / 86_400_000);

export interface Place {
  origin: string;
  sessionId: string;
  workspace: string;
}

/** Requests that differ only in their time and their size. */
export interface Series extends Place, Route {
  tier: number;
  failed: boolean;
}

/** One UTC day's sums. It holds no price, and can be built again from the rows. */
export interface Rollup {
  day: number;
  series: Series[];
  /** Cells of `CELL_SIZE` numbers, series by series: an index into `series`, a slot's start, then the measures. */
  cells: Float64Array;
}

export const CELL_HEAD = 2;
export const CELL_SIZE = CELL_HEAD + MEASURE_COUNT;
