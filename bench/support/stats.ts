export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => (a === b ? 0 : a - b));
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export const median = (values: number[]) => percentile(values, 0.5);

/** How much more `ours` takes than `stock`, in per cent, from runs made in pairs. The margin is a 95 % interval. */
export function excess(stock: number[], ours: number[]): string {
  const ratios = ours.map((ms, round) => 100 * (ms / (stock[round] ?? Number.NaN) - 1));
  // The median of all pairwise means (Hodges and Lehmann), so that one disturbed run counts for little.
  const means = ratios.flatMap((a, index) => ratios.slice(index).map((b) => (a + b) / 2));
  const n = ratios.length;
  const reach = (1.96 * Math.sqrt((n * (n + 1) * (2 * n + 1)) / 24)) / means.length;
  const [low, high] = [Math.max(0, 0.5 - reach), 0.5 + reach].map((share) => percentile(means, share));
  return `${median(means).toFixed(1)} % (${low?.toFixed(1)} to ${high?.toFixed(1)})`;
}

export const seconds = (ms: number) => (Number.isFinite(ms) ? `${(ms / 1000).toFixed(2)} s` : 'never');

export function printTable(title: string, head: string[], rows: (string | number)[][]): void {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}
