import type { WireName } from '../link/wire.ts';
import { type Finding, finding } from './findings.ts';
import type { Drop, PageRecord } from './page-record.ts';

/** Two could be chance. */
const PATTERN_LENGTH = 3;
const RECENT_MS = 5 * 60_000;
/** dsh's heartbeat cuts a socket 4 to 6 s after its last answer. */
const HEARTBEAT_MS = { min: 3500, max: 7000 };
const TOO_BIG = 1009;
/** Codes from here up are a choice of dsh's page or of our own. */
const OWN_CODES_FROM = 4000;

const seconds = (ms: number) => `${Math.round(ms / 1000)} s`;

/** The value that all of `times` are close to, if there is one. */
function commonTime(times: number[]): number | undefined {
  const [least, most] = [Math.min(...times), Math.max(...times)];
  return least >= 1000 && most - least <= Math.max(1000, most / 10) ? (least + most) / 2 : undefined;
}

/** What the way in which the link keeps ending says about who ends it. */
export function dropFinding(
  record: PageRecord,
  wire: WireName | undefined,
  now: number,
): Finding | undefined {
  const drops = record.timeline.filter(
    (event): event is Drop => event.kind === 'drop' && event.code < OWN_CODES_FROM,
  );
  const last = drops.at(-1);
  if (!last) return;
  const lostHistories = drops.slice(-2).filter(({ awaitingHistory }) => awaitingHistory);
  if (record.history?.state !== 'open' && (lostHistories.length === 2 || last.code === TOO_BIG))
    return finding('large-frame');

  const recent = drops.slice(-PATTERN_LENGTH);
  const lives = recent.map(({ livedMs }) => livedMs);
  // A link that has outlived the pattern by far has been mended.
  if (recent.length < PATTERN_LENGTH || now - last.time > 2 * Math.max(...lives) + 30_000) return;
  if (wire === 'current' && lives.every((ms) => ms >= HEARTBEAT_MS.min && ms <= HEARTBEAT_MS.max))
    return finding('heartbeat-drops', [seconds(last.livedMs)]);
  const interval = commonTime(recent.map(({ quietMs }) => quietMs)) ?? commonTime(lives);
  if (interval) return finding('regular-drops', [seconds(interval)]);
  if (recent.every(({ time }) => now - time < RECENT_MS))
    return finding('frequent-drops', lives.map(seconds));
}
