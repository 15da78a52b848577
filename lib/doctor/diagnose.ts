import { historyFault } from '../dsh/causes.ts';
import type { CallProbe } from '../dsh/probes.ts';
import type { Gap } from '../engine/gaps.ts';
import { redact } from '../requests/redact.ts';
import { dropFinding } from './drops.ts';
import { type Evidence, getDshVersion, type HostEvidence } from './examine.ts';
import { CAUSES, type CauseId, type Finding, finding } from './findings.ts';

export interface Diagnosis {
  verdict: 'ready' | 'degraded' | 'failed';
  /** The faults, the likeliest root cause first. */
  findings: Finding[];
  notes: Finding[];
}

const ORDER = Object.keys(CAUSES);
/** A dsh release can cause these, so they name it. */
const RELEASE_CAUSES: CauseId[] = [
  'unknown-wire',
  'operation-unavailable',
  'repair-failed',
  'repair-no-match',
  'companion-hook',
];
const INSECURE_GAPS: Gap[] = ['crypto.randomUUID', 'navigator.clipboard'];
const FATAL_GAPS: Gap[] = ['crypto.randomUUID', 'AbortSignal.any'];

const REFUSALS: Record<Exclude<CallProbe['outcome'], 'ok'>, CauseId> = {
  unreachable: 'host-down',
  timeout: 'host-down',
  'bad-gateway': 'bad-gateway',
  intercepted: 'login-page',
  unauthorized: 'login-needed',
  'untrusted-host': 'untrusted-host',
  'origin-mismatch': 'origin-mismatch',
  'no-route': 'api-not-forwarded',
  'no-method': 'unknown-wire',
};

/** The first thing that stops a request on its way to dsh. */
function pathFinding({ call, sockets }: HostEvidence, { online, page }: Evidence): Finding | undefined {
  const routes = (outcome: string) => sockets.filter((s) => s.outcome === outcome).map(({ route }) => route);
  if (call.outcome === 'ok') {
    if (routes('refused').length > 0) return finding('upgrade-stripped', routes('refused'));
    return routes('silent').length > 0 ? finding('socket-silent', routes('silent')) : undefined;
  }
  const id = REFUSALS[call.outcome];
  if (id === 'host-down' && !online) return finding('offline');
  if (id === 'host-down' && routes('ok').length > 0) return finding('http-blocked');
  if (call.outcome.startsWith('no-') && page?.boot.state === 'not-dsh') return finding('not-dsh');
  return finding(id, call.status ? [`HTTP ${call.status}`] : []);
}

type Page = NonNullable<Evidence['page']>;

function* browserFindings({ boot, secure, gaps, record }: Page, evidence: Evidence): Generator<Finding> {
  const { status, allowed, online, host } = evidence;
  const isUp = boot.state === 'started' && status?.link === 'live';
  // dsh stops dialing while the browser believes that it is offline, even on loopback.
  if (!online && !isUp && record && host?.call.outcome === 'ok') yield finding('offline');
  if (!record || status?.late) {
    // The gaps are filled once the page script comes in time, so they are no cause of their own.
    const late = finding(allowed === false ? 'not-permitted' : 'late', gaps);
    return yield gaps.some((gap) => FATAL_GAPS.includes(gap)) ? { ...late, severity: 'failed' } : late;
  }

  if (!secure)
    yield gaps.includes('crypto.randomUUID')
      ? finding('insecure-context', ['crypto.randomUUID'])
      : finding('plain-http');
  const missing = gaps.filter((gap) => secure || !INSECURE_GAPS.includes(gap));
  const isGrave = !isUp || missing.some((gap) => FATAL_GAPS.includes(gap));
  if (missing.length > 0) yield finding(isGrave ? 'missing-api' : 'missing-minor-api', missing);
}

function* sessionFindings({ record }: Page, { status, time }: Evidence): Generator<Finding> {
  if (!record) return;
  if (record.carrier === 'dead') yield finding('link-dead');
  const { history } = record;
  const fault = history?.state === 'error' ? historyFault(history) : undefined;
  const drops = fault === 'tooLarge' ? finding('large-frame') : dropFinding(record, status?.wire, time);
  if (drops) yield drops;
  if (history && fault && drops?.id !== 'large-frame')
    yield finding('history-unreadable', history.code ? [history.code] : [], history.message);
}

function* partFindings(
  id: CauseId,
  parts: { id: string; state: string; reason?: string }[] = [],
  ...states: string[]
): Generator<Finding> {
  const found = parts.filter(({ state }) => states.includes(state));
  const reasons = new Set(found.flatMap(({ reason }) => reason ?? []));
  const names = found.map((part) => part.id);
  if (found.length > 0) yield finding(id, names, [...reasons].join('\n'));
}

function* allFindings(evidence: Evidence): Generator<Finding> {
  const { page, host, status, companion, online, allowed } = evidence;
  // A browser lets no script into its own error page.
  if (!page || !host) return yield finding(!online ? 'offline' : allowed ? 'host-down' : 'not-permitted');
  const blocked = pathFinding(host, evidence);
  if (blocked) yield blocked;
  const { boot } = page;
  if (boot.state === 'not-dsh') return blocked ? undefined : yield finding('stale-page');

  const inBrowser = [...browserFindings(page, evidence)];
  yield* inBrowser;
  if (boot.state === 'failed') yield finding('module-failed', boot.modules, boot.message);
  // Whatever else is wrong now follows from these.
  if (blocked || boot.state === 'failed' || inBrowser.some(({ severity }) => severity === 'failed')) return;
  if (boot.state === 'starting') return yield finding('not-started');
  if (host.settingsRefused) yield finding('settings-refused', ['HTTP 403']);
  if (!status || status.late) return;
  if (!status.wire) return yield finding('unknown-wire');

  yield* sessionFindings(page, evidence);
  if (evidence.unavailableOperations?.length)
    yield finding('operation-unavailable', evidence.unavailableOperations);
  yield* partFindings('repair-failed', status.repairs, 'failed');
  yield* partFindings('repair-no-match', status.repairs, 'no-match');
  if (companion?.kind === 'absent') yield finding('companion-absent');
  if (companion?.kind === 'other-version') yield finding('companion-version', [companion.version ?? '?']);
  yield* partFindings('companion-hook', companion?.hooks, 'no-match', 'failed');
}

export function diagnose(evidence: Evidence): Diagnosis {
  const version = getDshVersion(evidence);
  const all = [...allFindings(evidence)]
    .map((found) =>
      version && RELEASE_CAUSES.includes(found.id)
        ? { ...found, about: [...found.about, `dsh@${version}`] }
        : found,
    )
    .map((found) => ({ ...found, detail: found.detail && redact(found.detail) }))
    .sort((a, b) => ORDER.indexOf(a.id) - ORDER.indexOf(b.id));
  const findings = all.filter(({ severity }) => severity !== 'note');
  const verdict = findings.some(({ severity }) => severity === 'failed') ? 'failed' : 'degraded';
  return {
    verdict: findings.length > 0 ? verdict : 'ready',
    findings,
    notes: all.filter(({ severity }) => severity === 'note'),
  };
}
