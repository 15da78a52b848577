import { useEffect, useState } from 'preact/hooks';
import { useLocale } from '../app.ts';

/** The time, drawn afresh every `everyMs` up to `until`. */
export function useNow(until = Number.POSITIVE_INFINITY, everyMs = 1000): number {
  const [, redraw] = useState(0);
  const now = Date.now();
  const isTicking = now < until;
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(() => redraw(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [isTicking, everyMs]);
  return now;
}

const STYLES = {
  today: { timeStyle: 'short' },
  earlier: { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' },
  exact: { timeStyle: 'medium' },
} as const;
/** Making a formatter takes far longer than using one. */
const formatters = new Map<string, Intl.DateTimeFormat>();

export function useTimeFormat(): (time: number, style?: keyof typeof STYLES) => string {
  const locale = useLocale();
  return (
    time,
    style = new Date(time).toDateString() === new Date().toDateString() ? 'today' : 'earlier',
  ) => {
    const formatter = formatters.get(locale + style) ?? new Intl.DateTimeFormat(locale, STYLES[style]);
    formatters.set(locale + style, formatter);
    return formatter.format(time);
  };
}
