import { groupBy } from '../util/maps.ts';
import { type Pricer, tierOf } from './prices.ts';
import type { Row } from './row.ts';
import { measuresOf, Tally, type Totals } from './tally.ts';

const CHARTED_TURNS = 60;

export interface SessionReport {
  own: Totals;
  /** Only for a session whose subagents made requests. */
  withSubagents: Totals | undefined;
  toolMs: number;
  turnCount: number;
  /** The newest few, oldest first. */
  turns: (Totals & { turn: number })[];
}

/** Prices each row by itself. */
export function totalsOf(rows: Row[], pricer: Pricer): Totals {
  const tally = new Tally();
  for (const row of rows) {
    const { rateAt, subscription } = pricer(row);
    const rate = rateAt(row.time, tierOf(row));
    tally.add(measuresOf(row), 0, { rate, subscription, failed: row.outcome === 'failed' });
  }
  return tally.totals;
}

export function sessionReport(own: Row[], ofSubagents: Row[], pricer: Pricer): SessionReport {
  const turns = [...groupBy(own, ({ turn }) => turn)]
    .flatMap(([turn, rows]) => (turn === undefined ? [] : { turn, rows }))
    .sort((a, b) => a.turn - b.turn);
  return {
    own: totalsOf(own, pricer),
    withSubagents: ofSubagents.length > 0 ? totalsOf([...own, ...ofSubagents], pricer) : undefined,
    toolMs: own.reduce((sum, { toolMs = 0 }) => sum + toolMs, 0),
    turnCount: turns.length,
    turns: turns.slice(-CHARTED_TURNS).map(({ turn, rows }) => ({ turn, ...totalsOf(rows, pricer) })),
  };
}
