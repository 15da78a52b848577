import { HostRefusal } from '../../dsh/http.ts';
import { selectModel, sendContinue } from '../../dsh/requests/commands.ts';
import { findStoppedGoal, hasActiveGoal, resumeGoal } from '../../dsh/requests/goal.ts';
import { isSeamless, sessionFactsOf } from '../../dsh/requests/report.ts';
import { rememberDefaultModel } from '../../dsh/requests/settings.ts';
import type { ModelChoice, Refusal } from '../../requests/card.ts';
import { redact } from '../../requests/redact.ts';
import { messageOf } from '../../util/async.ts';
import type { HostConnection } from '../connection.ts';
import type { Archive } from './archive.ts';
import type { Turns } from './turns.ts';

export interface ContinueRequest {
  sessionId: string;
  /** Of the failure to continue from. */
  seq: number;
  model?: ModelChoice;
}

/** `needless`: the session has moved on, or is about to. `unknown`: the reply was lost. */
export type ContinueResult = 'accepted' | 'needless' | 'unknown' | Refusal;

export const refusal = (kind: Refusal['kind'], error: unknown): Refusal => ({
  kind,
  reason: redact(messageOf(error).slice(0, 500)),
});

async function switchModel(
  { host }: HostConnection,
  sessionId: string,
  { route, mayChangeDefault }: ModelChoice,
) {
  const restoreDefault = await rememberDefaultModel(host);
  if (!restoreDefault && !mayChangeDefault) return { kind: 'default-locked' } as const;
  await selectModel(host, sessionId, route);
  return restoreDefault?.(route).catch((error) => refusal('default-not-restored', error));
}

/** Sends one Continue, if the log still ends with this failure. */
export async function continueTurn(
  connection: HostConnection & { turns: Turns; archive: Archive },
  { sessionId, seq, model }: ContinueRequest,
): Promise<ContinueResult> {
  const { host, sessions, hub, turns, archive } = connection;
  const readIfStillFailed = async (whole = false) => {
    const turn = await turns.read(sessionId, { whole });
    if (!turn) await hub.call('inbox.sessionGone', { sessionId });
    return turn?.end?.seq === seq && !turn.isWaking ? turn : undefined;
  };

  let hasSent = false;
  try {
    const [session] = await Promise.all([sessions.find(sessionId), archive.refresh()]);
    if (archive.has(sessionId)) {
      await hub.call('inbox.sessionGone', { sessionId });
      return 'needless';
    }
    if (model) {
      if (!(await readIfStillFailed())) return 'needless';
      const refused = await switchModel(connection, sessionId, model);
      if (refused) return refused;
    }
    const projections = session && (await host.readProjections(session));
    if (projections) sessions.mergeProjections(sessionId, projections);
    const fresh = session && { ...session, projections };
    // The last thing before sending, so that another browser has the least time to get in between.
    const turn = await readIfStillFailed(!!fresh && hasActiveGoal(fresh));
    if (!turn || !fresh) return 'needless';
    const goal = host.capabilities.getForm('resumeGoal') && findStoppedGoal(turn, fresh);
    hasSent = true;
    // The goal's next round sees the whole conversation, so it needs no prompt of ours.
    await (goal
      ? resumeGoal(host, sessionId, goal)
      : sendContinue(host, sessionFactsOf(fresh), seq, isSeamless(turn, fresh)));
    return 'accepted';
  } catch (error) {
    // A gateway's 5xx says nothing of what the host behind it did.
    const wasRefused = error instanceof HostRefusal && !error.code.startsWith('http/5');
    return hasSent && !wasRefused ? 'unknown' : refusal('host', error);
  }
}
