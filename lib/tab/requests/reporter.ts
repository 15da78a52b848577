import * as v from 'valibot';
import { isPartial } from '../../dsh/requests/read-turn.ts';
import { failedTurnOf, sessionFactsOf } from '../../dsh/requests/report.ts';
import { MAX_REPORTS, TurnReport } from '../../requests/turn.ts';
import { sleep } from '../../util/async.ts';
import type { HostConnection } from '../connection.ts';
import type { Archive } from './archive.ts';
import { watchSilence } from './silence.ts';
import type { Turns } from './turns.ts';

const RESEND_MS = 2000;
const DEEPEN_AFTER_MS = 500;

/** Tells the hub whenever a turn changes in a way that the inbox shows. */
export function reportTurns(connection: HostConnection, turns: Turns, archive: Archive): void {
  const { sessions, hub, caughtUp, signal } = connection;
  const told = new Map<string, string>();
  const witnessedEnds = new Map<string, number>();
  const deepened = new Map<string, number>();
  const waiting = new Map<string, TurnReport>();
  let sending = false;

  /** One call at a time, so that a burst travels together. A report is safe to repeat. */
  const send = async () => {
    if (sending) return;
    sending = true;
    while (waiting.size > 0 && !signal.aborted) {
      const batch = [...waiting].slice(0, MAX_REPORTS);
      try {
        await hub.call(
          'inbox.report',
          batch.map(([, report]) => report),
        );
        // A session may have been archived while its report was on the way.
        await archive.closeCards(batch.map(([, { session }]) => session.sessionId));
        for (const [key, report] of batch) if (waiting.get(key) === report) waiting.delete(key);
      } catch {
        await sleep(RESEND_MS);
      }
    }
    sending = false;
  };

  const report = (sessionId: string) => {
    const turn = turns.get(sessionId);
    const session = sessions.get(sessionId);
    if (!session || turn?.number === undefined || archive.has(sessionId)) return;
    const { number, seq, time, outcome, answered, byUser, end } = turn;
    const since = silentSince(sessionId);
    const delay = since === undefined ? turn.request.retry : ({ kind: 'silence', since } as const);
    const shown = {
      session: sessionFactsOf(session, turn),
      turn: number,
      outcome,
      answered,
      delay: outcome === 'running' ? delay : undefined,
      failed: failedTurnOf(turn, session),
    };
    const digest = JSON.stringify(shown);
    if (told.get(sessionId) === digest) return;
    told.set(sessionId, digest);
    const witnessed = witnessedEnds.get(sessionId) === number;
    const next = { ...shown, seq, time, byUser, witnessed };
    // A report that the hub would refuse would hold up all those behind it.
    const safe = v.safeParse(TurnReport, next);
    if (safe.success) waiting.set(`${sessionId} ${number}`, safe.output);
    send();

    // The card shows at once. Its model and stranded prompts may lie further back in the log.
    if (
      end &&
      isPartial({ ...turn, route: shown.session.route }, session) &&
      deepened.get(sessionId) !== end.seq
    ) {
      deepened.set(sessionId, end.seq);
      setTimeout(
        () => signal.aborted || turns.read(sessionId, { whole: true }).catch(() => {}),
        DEEPEN_AFTER_MS,
      );
    }
  };
  const silentSince = watchSilence(connection, turns, report);

  turns.changed.on((sessionId, witnessed) => {
    const turn = turns.get(sessionId);
    if (turn?.number === undefined) return;
    if (witnessed && turn.end) witnessedEnds.set(sessionId, turn.number);
    if (sessions.get(sessionId)) report(sessionId);
    else
      sessions.find(sessionId).then(
        () => report(sessionId),
        () => {},
      );
  }, signal);
  sessions.changed.on((sessionId) => sessionId && report(sessionId), signal);
  caughtUp.on(() => told.clear(), signal);
}
