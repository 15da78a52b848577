import { entryOf } from '../util/maps.ts';
import { type Column, columnsOf } from './columns.ts';
import { dayFinder, type Range } from './days.ts';
import type { Pricer, Tariff } from './prices.ts';
import { CELL_HEAD, CELL_SIZE, type Rollup, type Series } from './rollup.ts';
import type { Route } from './row.ts';
import { addShare, type Money, noShare, type Share, Tally, type Terms, type Totals } from './tally.ts';

export const SPLITS = ['model', 'provider', 'workspace', 'sessionId', 'origin'] as const;
export type Split = (typeof SPLITS)[number];

const MAX_PARTS = 20;
const COSTLIEST = 5;
export const STACKED_PARTS = 5;

export interface Part extends Share {
  key: string;
}

export interface Day extends Share {
  start: number;
}

export interface Report {
  totals: Totals;
  routes: (Route & Totals)[];
  /** The costliest first. */
  parts: Part[];
  partCount: number;
  sessions: Part[];
  /** Only days with requests, oldest first. */
  days: Day[];
  /** Stacked by the first few parts. */
  columns: Column[];
}

type Visit = (cells: Float64Array, at: number, terms: Terms, time: number) => void;

/** Walks the cells in a range. `enter` is called once for each run of one series, to look things up once. */
function walk(
  rollups: Rollup[],
  { from, to }: Range,
  pricer: Pricer,
  enter: (series: Series, tariff: Tariff) => Visit,
): void {
  for (const { series: allSeries, cells } of rollups) {
    let run: { series: Series; tariff: Tariff; visit: Visit } | undefined;
    for (let at = 0; at < cells.length; at += CELL_SIZE) {
      const series = allSeries[cells[at] ?? 0];
      const time = cells[at + 1] ?? 0;
      if (!series || time < from || time >= to) continue;
      if (run?.series !== series) {
        const tariff = pricer(series);
        run = { series, tariff, visit: enter(series, tariff) };
      }
      const { rateAt, subscription } = run.tariff;
      run.visit(
        cells,
        at + CELL_HEAD,
        { rate: rateAt(time, series.tier), subscription, failed: series.failed },
        time,
      );
    }
  }
}

export function totalsIn(rollups: Rollup[], range: Range, pricer: Pricer): Totals {
  const tally = new Tally();
  walk(rollups, range, pricer, () => (cells, at, terms) => tally.add(cells, at, terms));
  return tally.totals;
}

/** Only for putting in order. No figure that is shown uses this exchange rate. */
const weightOf = ({ spent }: { spent: Money }) => spent.USD * 7 + spent.CNY;
const costliestFirst = (a: Share, b: Share) => weightOf(b) - weightOf(a) || b.tokens - a.tokens;

function costliest(shares: Map<string, Share>, count: number): Part[] {
  const top: Part[] = [];
  shares.forEach((share, key) => {
    const last = top[count - 1];
    if (last && costliestFirst(share, last) >= 0) return;
    top.push({ key, ...share });
    top.sort(costliestFirst).splice(count);
  });
  return top;
}

export function reportOn(rollups: Rollup[], range: Range, by: Split, pricer: Pricer, now: number): Report {
  const routes = new Map<Tariff, { route: Route; tally: Tally }>();
  const sessions = new Map<string, Share>();
  const partsByDay = new Map<number, Map<string, Share>>();
  const dayOf = dayFinder();

  walk(rollups, range, pricer, (series, tariff) => {
    const { provider, model, sessionId } = series;
    const key = series[by];
    const route = entryOf(routes, tariff, () => ({ route: { provider, model }, tally: new Tally() })).tally;
    const session = entryOf(sessions, sessionId, noShare);
    let day: { start: number; part: Share } | undefined;
    return (cells, at, terms, time) => {
      const start = dayOf(time);
      if (day?.start !== start)
        day = {
          start,
          part: entryOf(
            entryOf(partsByDay, start, () => new Map()),
            key,
            noShare,
          ),
        };
      const share = route.add(cells, at, terms);
      addShare(session, share);
      addShare(day.part, share);
    };
  });

  const all = new Tally();
  for (const { tally } of routes.values()) all.merge(tally);
  const parts = by === 'sessionId' ? sessions : new Map<string, Share>();
  const days = [...partsByDay].map(([start, ofDay]) => {
    const sum = noShare();
    ofDay.forEach((share, key) => {
      addShare(sum, share);
      if (parts !== sessions) addShare(entryOf(parts, key, noShare), share);
    });
    return { start, ...sum };
  });
  const listed = costliest(parts, MAX_PARTS);

  return {
    totals: all.totals,
    routes: [...routes.values()]
      .map(({ route, tally }) => ({ ...route, ...tally.totals }))
      .sort((a, b) => weightOf(b) - weightOf(a) || b.requests - a.requests),
    parts: listed,
    partCount: parts.size,
    sessions: costliest(sessions, COSTLIEST),
    days: days.sort((a, b) => a.start - b.start),
    columns: columnsOf(
      partsByDay,
      listed.slice(0, STACKED_PARTS).map(({ key }) => key),
      range,
      now,
    ),
  };
}
