import { type Range, startOfDay } from './days.ts';
import { addShare, noShare, type Share } from './tally.ts';

const MAX_COLUMNS = 62;
const daysBetween = (from: number, to: number) => Math.round((to - from) / 86_400_000);

export interface Column {
  /** The starts of its first and last day. */
  first: number;
  last: number;
  /** One for each stacked part, then one for all the others. */
  layers: Share[];
}

/** A chart's columns: one for each day up to today, used or not, or for several days in a long range. */
export function columnsOf(
  partsByDay: Map<number, Map<string, Share>>,
  stacked: string[],
  { from, to }: Range,
  now: number,
): Column[] {
  const end = Math.min(to, startOfDay(Math.max(now, ...partsByDay.keys()), 1));
  const length = Math.max(0, daysBetween(from, end));
  const width = Math.max(1, Math.ceil(length / MAX_COLUMNS));
  const columns = Array.from({ length: Math.ceil(length / width) }, (_, index) => ({
    first: startOfDay(from, index * width),
    last: startOfDay(from, Math.min(length, (index + 1) * width) - 1),
    layers: Array.from({ length: stacked.length + 1 }, noShare),
  }));
  for (const [start, parts] of partsByDay) {
    const column = columns[Math.floor(daysBetween(from, start) / width)];
    parts.forEach((share, key) => {
      const layer = column?.layers.at(stacked.indexOf(key));
      if (layer) addShare(layer, share);
    });
  }
  return columns;
}
