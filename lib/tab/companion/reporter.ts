import type { CompanionReport } from '../../companion/report.ts';
import type { CompanionStatus } from '../../dsh/companion.ts';
import { sessionFactsOf } from '../../dsh/requests/report.ts';
import { keptUp } from '../../util/chore.ts';
import type { HostConnection } from '../connection.ts';
import type { Turns } from '../requests/turns.ts';
import { companionOf } from './index.ts';

/** A smaller difference between the clocks is only the time that the snapshot took to come. */
const SAME_CLOCK_MS = 2000;

/** Tells the hub what the companion holds, with the titles that only the tab knows. */
export function reportCompanion(connection: HostConnection, turns: Turns): void {
  const { sessions, hub, caughtUp, signal } = connection;
  const companion = companionOf(connection);
  let named = new Set<string>();
  let told = '';
  let held: string[] = [];

  function reportOf(status: CompanionStatus): CompanionReport {
    if (status.kind !== 'ready') return status;
    const { kind, boot, revision, hello, clockLead } = status;
    const { now: _now, journalEnd: _end, ...state } = status.state;
    const ids = [...state.holds, ...state.waits, ...state.fallbacks].flatMap(
      ({ sessionId }) => sessionId ?? [],
    );
    for (const id of ids) if (!named.has(id)) sessions.find(id).catch(() => {});
    named = new Set(ids);
    return {
      kind,
      boot,
      revision,
      version: hello.version,
      mayConfigure: companion.mayConfigure,
      sessions: [...named].flatMap((id) => {
        const [row, turn] = [sessions.get(id), turns.get(id)];
        return row ? { ...sessionFactsOf(row, turn), turn: turn?.number } : [];
      }),
      clockLead: Math.abs(clockLead) < SAME_CLOCK_MS ? 0 : clockLead,
      ...state,
    };
  }

  const tell = keptUp(async () => {
    const status = companion.status.peek();
    if (!status) return;
    const report = reportOf(status);
    const digest = JSON.stringify({ ...report, revision: 0, clockLead: 0 });
    if (digest === told) return;
    await hub.call('companion.report', report);
    told = digest;
  }, signal);

  function noteResends(status: CompanionStatus | undefined): void {
    if (status?.kind !== 'ready') return;
    const { holds, waits, now } = status.state;
    const before = held;
    const isWaiting = (id: string) => waits.some(({ sessionId }) => sessionId === id);
    held = [...new Set([...holds.map(({ sessionId }) => sessionId), ...before.filter(isWaiting)])];
    for (const id of before) if (!held.includes(id)) turns.acceptResend(id, now);
  }

  const tellOf = (sessionId?: string) => (sessionId ? named.has(sessionId) : named.size > 0) && tell();
  signal.addEventListener('abort', companion.status.subscribe(tell));
  signal.addEventListener('abort', companion.status.subscribe(noteResends));
  // While this tab was cut off, the hub may have been told to forget the host.
  caughtUp.on(() => (told = ''), signal);
  sessions.changed.on(tellOf, signal);
  turns.changed.on(tellOf, signal);
}
