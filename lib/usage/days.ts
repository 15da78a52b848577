/** From `from` up to, and without, `to`. */
export interface Range {
  from: number;
  to: number;
}

/** The local midnight that begins the day of `time`, or a day some days from it. Days need not last 24 hours. */
export function startOfDay(time: number, daysLater = 0): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

/** Ends with the day of `now`. */
export const lastDays = (count: number, now: number): Range => ({
  from: startOfDay(now, 1 - count),
  to: startOfDay(now, 1),
});

export function monthOf(now: number): Range {
  const date = new Date(now);
  const start = (monthsLater: number) =>
    new Date(date.getFullYear(), date.getMonth() + monthsLater).getTime();
  return { from: start(0), to: start(1) };
}

/** `startOfDay`, quick for times that come a UTC day at a time, and so from two local days. */
export function dayFinder(): (time: number) => number {
  let latest: Range = { from: 0, to: 0 };
  let before = latest;
  return (time) => {
    if (time >= before.from && time < before.to) return before.from;
    if (time < latest.from || time >= latest.to) [before, latest] = [latest, lastDays(1, time)];
    return latest.from;
  };
}

/** The local date as `YYYY-MM-DD`. */
export function dateOf(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Two `YYYY-MM-DD` dates in either order, both included. */
export function rangeOfDates(one: string, other: string): Range | undefined {
  const noons = [one, other].map((date) => new Date(`${date}T12:00`).getTime());
  // A year that is still being typed is in the first century.
  if (!noons.every((noon) => noon > 86_400_000)) return;
  return { from: startOfDay(Math.min(...noons)), to: startOfDay(Math.max(...noons), 1) };
}
