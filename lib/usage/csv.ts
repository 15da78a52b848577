import Papa from 'papaparse';
import type { Currency } from './preferences.ts';
import type { Row, SessionRows } from './row.ts';

export interface PricedRow extends Row {
  /** What it cost, or on a subscription what it would have cost. */
  cost?: { amount: number; currency: Currency };
  billing: 'metered' | 'subscription' | 'unpriced';
}

export type ExportedRows = Omit<SessionRows, 'rows'> & { rows: PricedRow[] };

/** Without an exponent, which a small cost would otherwise get. */
const plain = (amount = 0) => amount.toFixed(10).replace(/\.?0+$/, '');

const COLUMNS: Record<string, (row: PricedRow, of: ExportedRows) => string | number | undefined> = {
  time: (row) => new Date(row.time).toISOString(),
  host: (_row, { origin }) => origin,
  workspace: (_row, { session }) => session.workspace,
  session_id: (_row, { session }) => session.sessionId,
  session_title: (_row, { session }) => session.title,
  parent_session_id: (_row, { session }) => session.parentId,
  turn: (row) => row.turn,
  provider: (row) => row.provider,
  model: (row) => row.model,
  purpose: (row) => row.purpose,
  outcome: (row) => row.outcome,
  input_tokens: (row) => row.input,
  cache_read_tokens: (row) => row.cacheRead,
  cache_write_tokens: (row) => row.cacheWrite,
  output_tokens: (row) => row.output,
  reasoning_tokens: (row) => row.reasoning,
  first_token_ms: (row) => row.firstTokenMs,
  duration_ms: (row) => row.durationMs,
  tool_ms: (row) => row.toolMs,
  billing: (row) => row.billing,
  cost: ({ cost, billing }) => (cost && billing === 'metered' ? plain(cost.amount) : undefined),
  subscription_value: ({ cost, billing }) =>
    cost && billing === 'subscription' ? plain(cost.amount) : undefined,
  currency: (row) => row.cost?.currency,
  request_id: (row) => row.id,
};

/** Papa's own pattern misses a formula that runs over several lines, or follows a space. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;

/** Where the comma is the decimal sign, a spreadsheet splits cells at semicolons, and some split at tabs too. */
const SPLIT_BEFORE_FORMULA = /(?<=[;\t])(?=[ "]*[=+\-@＝＋－＠])/g;
const unsplittable = (value: string | number | undefined) =>
  typeof value === 'string' ? value.replace(SPLIT_BEFORE_FORMULA, "'") : value;

/** The byte-order mark makes Excel read the file as UTF-8. */
export const CSV_HEAD = `\uFEFF${Object.keys(COLUMNS).join(',')}\r\n`;

export function csvLines(page: ExportedRows[]): string {
  const cells = Object.values(COLUMNS);
  const lines = page.flatMap((of) => of.rows.map((row) => cells.map((cell) => unsplittable(cell(row, of)))));
  return lines.length > 0 ? `${Papa.unparse(lines, { escapeFormulae: FORMULA })}\r\n` : '';
}
