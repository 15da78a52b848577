import type { DoctorText } from '../i18n/doctor.ts';
import { redact } from '../requests/redact.ts';
import { diagnose } from './diagnose.ts';
import { type Evidence, getDshVersion } from './examine.ts';
import type { LinkEvent } from './page-record.ts';

/** Any page can pose as dsh, so a name is printed only if it looks like one. */
const name = (text: string) => (/^[\w@./-]{1,100}( \w{1,3})?$/.test(text) ? `\`${redact(text)}\`` : '`…`');
const section = (title: string, lines: string[]) =>
  lines.length > 0 ? [`### ${title}`, lines.map((line) => `- ${line}`).join('\n')] : [];

export function describeEvent(event: LinkEvent, { events }: DoctorText): string {
  if (event.kind === 'live') return events.live;
  if (event.kind === 'refused') return events.refused(event.count);
  return events.drop(Math.round(event.livedMs / 1000), Math.round(event.quietMs / 1000), event.code);
}

/** The checks that were answered and the link's own latest samples, each with its times in milliseconds. */
export function roundTrips({ host, page }: Evidence, text: DoctorText): [string, string][] {
  const rows: [string, number[]][] = [
    ['HTTP', host?.call.status ? [host.call.ms] : []],
    ['WebSocket', host?.sockets.filter(({ outcome }) => outcome === 'ok').map(({ ms }) => ms) ?? []],
    [text.earlier, page?.record?.roundTrips ?? []],
  ];
  return rows
    .filter(([, ms]) => ms.length > 0)
    .map(([label, ms]) => [label, `${ms.map(Math.round).join(', ')} ms`]);
}

/** Markdown for a bug report. It holds fixed wording, names and figures: no free text, and not the host's name. */
export function reportOf(evidence: Evidence, text: DoctorText, userAgent: string): string {
  const { verdict, findings, notes } = diagnose(evidence);
  const { status, host, page, companion, time } = evidence;
  const { protocol, pathname } = new URL(evidence.baseUrl);
  const dshVersion = getDshVersion(evidence);
  const facts = {
    time: new Date(time).toISOString(),
    browser: userAgent,
    address: `${protocol}//…${pathname === '/' ? '/' : '/…/'}`,
    'secure context': page?.secure,
    dsh: dshVersion && name(dshVersion),
    wire: status?.wire ?? host?.wire,
    boot: page?.boot.state,
    link: status?.link,
    companion: companion && `${companion.kind}${companion.version ? ` ${name(companion.version)}` : ''}`,
  };
  const findingLines = [...findings, ...notes].map(({ id, layer, about }) => {
    const [subject, fix] = text.cause(id);
    return `${[`**${text.layers[layer]}** · ${subject}`, ...about.map(name)].join(' ')}\n  ${fix}`;
  });
  const ago = (event: LinkEvent) => `−${Math.round((time - event.time) / 1000)} s`;
  const blocks = [
    `## Lifeline for DSH: ${text.verdicts[verdict]}`,
    ...section(text.findings, findingLines),
    ...section(
      text.environment,
      Object.entries(facts).flatMap(([label, value]) => (value === undefined ? [] : `${label}: ${value}`)),
    ),
    ...section(
      text.repairs,
      status?.repairs.map(({ id, state, count }) => `${name(id)}: ${state} (${count})`) ?? [],
    ),
    ...section(
      text.roundTrips,
      roundTrips(evidence, text).map((row) => row.join(': ')),
    ),
    ...section(
      text.timeline,
      page?.record?.timeline.map((event) => `${ago(event)}: ${describeEvent(event, text)}`) ?? [],
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}
