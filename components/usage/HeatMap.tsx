import { allUsageText, usageText } from '../../lib/i18n/usage.ts';
import { startOfDay } from '../../lib/usage/days.ts';
import { useHubQuery, useLocale, useText } from '../app.ts';
import { useCostText, useFormats } from './hooks.ts';

const WEEKS = 26;
const LEVELS = 4;

/** A column for each week, from Monday. Shades go by rank, so that one huge day does not wash out the rest. */
export function HeatMap({ today }: { today: number }) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const locale = useLocale();
  const formats = useFormats();
  const costText = useCostText();
  const length = 7 * (WEEKS - 1) + ((new Date(today).getDay() + 6) % 7) + 1;
  const from = startOfDay(today, 1 - length);
  const { data } = useHubQuery('usage.report', { from, to: startOfDay(today, 1), by: 'origin' }, 'usage');
  if (!data?.days.length) return null;

  const ranked = data.days.toSorted((a, b) => a.tokens - b.tokens);
  const starts = Array.from({ length }, (_, index) => startOfDay(from, index));
  const months = starts.flatMap((start, index) =>
    new Date(start).getDate() === 1 && index < 7 * (WEEKS - 2) ? { start, week: Math.floor(index / 7) } : [],
  );
  return (
    <section class="card stack">
      <h2>{text.activity}</h2>
      <div
        class="usage-heat"
        role="img"
        aria-label={`${text.activity}: ${text.requestCount(data.totals.requests)}`}
      >
        {months.map(({ start, week }) => (
          <span key={start} class="small muted" style={{ gridColumn: `${week + 1} / span 3` }}>
            {new Date(start).toLocaleDateString(locale, { month: 'short' })}
          </span>
        ))}
        {starts.map((start, index) => {
          const rank = ranked.findIndex((day) => day.start === start);
          const day = ranked[rank];
          const detail = day && `\n${text.tokenCount(formats.compact(day.tokens))} · ${costText(day)}`;
          return (
            <i
              key={start}
              title={formats.day(start) + (detail ?? '')}
              data-level={Math.ceil((LEVELS * (rank + 1)) / ranked.length)}
              style={{ gridArea: `${2 + (index % 7)} / ${1 + Math.floor(index / 7)}` }}
            />
          );
        })}
      </div>
    </section>
  );
}
