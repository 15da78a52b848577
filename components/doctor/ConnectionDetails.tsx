import type { Evidence } from '../../lib/doctor/examine.ts';
import { describeEvent, roundTrips } from '../../lib/doctor/report.ts';
import { doctorText } from '../../lib/i18n/doctor.ts';
import { useLocale, useText } from '../app.ts';

const SHOWN_EVENTS = 8;

export function ConnectionDetails({ evidence }: { evidence: Evidence }) {
  const text = useText(doctorText);
  const clock = new Intl.DateTimeFormat(useLocale(), { timeStyle: 'medium', hourCycle: 'h23' });
  const events = evidence.page?.record?.timeline.slice(-SHOWN_EVENTS) ?? [];
  return (
    <>
      <Facts title={text.roundTrips} rows={roundTrips(evidence, text)} />
      <Facts
        title={text.timeline}
        rows={events.map((event) => [clock.format(event.time), describeEvent(event, text)])}
      />
    </>
  );
}

function Facts({ title, rows }: { title: string; rows: [string, string][] }) {
  if (rows.length === 0) return null;
  return (
    <section class="small">
      <h3>{title}</h3>
      <dl class="doctor-facts numeric">
        {rows.map(([term, value], index) => (
          <div key={index}>
            <dt class="muted">{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
