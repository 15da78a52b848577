import { allUsageText } from '../../lib/i18n/usage.ts';
import { lastDays, monthOf, type Range, rangeOfDates } from '../../lib/usage/days.ts';
import { useText } from '../app.ts';
import { Segments } from './Segments.tsx';

const PRESETS = {
  today: (now: number) => lastDays(1, now),
  week: (now: number) => lastDays(7, now),
  thirty: (now: number) => lastDays(30, now),
  month: monthOf,
};

export interface RangeChoice {
  preset: keyof typeof PRESETS | 'custom';
  from: string;
  to: string;
}

export function rangeOf({ preset, from, to }: RangeChoice, now: number): Range | undefined {
  return preset === 'custom' ? rangeOfDates(from, to) : PRESETS[preset](now);
}

export function RangePicker({
  choice,
  onChange,
}: {
  choice: RangeChoice;
  onChange(choice: RangeChoice): void;
}) {
  const text = useText(allUsageText);
  return (
    <div class="stack">
      <Segments
        label={text.range}
        options={text.ranges}
        value={choice.preset}
        onChange={(preset) => onChange({ ...choice, preset })}
      />
      {choice.preset === 'custom' && (
        <div class="usage-fields">
          {(['from', 'to'] as const).map((end) => (
            <label key={end}>
              <span class="small muted">{text[end]}</span>
              <input
                type="date"
                name={end}
                min="2020-01-01"
                max="2199-12-31"
                value={choice[end]}
                onChange={({ currentTarget }) => onChange({ ...choice, [end]: currentTarget.value })}
              />
            </label>
          ))}
        </div>
      )}
    </div>
  );
}
