/** The table in docs/compatibility.md: one row for each group of scenarios, one column for each run. */

export interface CompatRun {
  version: string;
  engine: string;
  minutes: number;
  /** By the name of a scenario's top-level suite. */
  groups: Map<string, { passed: number; failed: number }>;
}

const TABLE = /(?<=<!-- compat -->\n).*?(?=<!-- \/compat -->)/s;
const MINUTES_ROW = 'Minutes';
const NOT_RUN = '–';

const parseRow = (line: string) =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim());

const formatRow = (cells: string[]) => `| ${cells.join(' | ')} |\n`;

/** Each column's cells by the row's name. */
function parseColumns(table: string): Map<string, Map<string, string>> {
  const [header = [], , ...rows] = table.split('\n').filter(Boolean).map(parseRow);
  const getCells = (index: number) => new Map(rows.map((row) => [row[0] ?? '', row[index + 1] ?? NOT_RUN]));
  return new Map(header.slice(1).map((name, index) => [name, getCells(index)]));
}

function formatCells({ groups, minutes }: CompatRun): Map<string, string> {
  const cells = [...groups].map(
    ([name, { passed, failed }]) =>
      [name, failed ? `❌ ${passed}/${passed + failed}` : `✅ ${passed}`] as const,
  );
  return new Map([...cells, [MINUTES_ROW, minutes.toFixed(1)]]);
}

/** Puts the run's column into the table of `document`, and keeps the columns of other runs. */
export function updateTable(document: string, run: CompatRun): string {
  const table = TABLE.exec(document)?.[0];
  if (table === undefined) throw new Error('The document has no <!-- compat --> and <!-- /compat --> lines.');
  const columns = parseColumns(table).set(`${run.version}<br>${run.engine}`, formatCells(run));
  const names = [...columns.keys()].sort(new Intl.Collator('en', { numeric: true }).compare);
  const usedRows = [...columns.values()].flatMap((cells) =>
    [...cells].filter(([, cell]) => cell !== NOT_RUN),
  );
  const groups = new Set(usedRows.map(([group]) => group).filter((group) => group !== MINUTES_ROW));
  const rows = [...[...groups].sort(), MINUTES_ROW].map((group) => [
    group,
    ...names.map((name) => columns.get(name)?.get(group) ?? NOT_RUN),
  ]);
  const lines = [['Scenarios', ...names], Array<string>(names.length + 1).fill('---'), ...rows];
  return document.replace(TABLE, () => lines.map(formatRow).join(''));
}
