import type { CallInput, CallOutput, Decision } from '../../lib/companion/protocol.ts';
import { serialized } from '../../lib/util/async.ts';
import type { Core } from '../core.ts';
import type { Holds } from './holds.ts';
import type { ModelChoice } from './model-choice.ts';

/** What the user can do about holds. */
export function createDecisions({ changed }: Core, holds: Holds, choice: ModelChoice) {
  /** One at a time, so that the loser of two decisions changes no model. */
  const decide = serialized(async (decision: Decision): Promise<CallOutput<'decide'>> => {
    const hold = holds.open.get(decision.id);
    if (hold && decision.action === 'retry' && decision.route) {
      await choice.choose(hold.facts.sessionId, decision.route);
      hold.turn.router.select(decision.route);
    }
    return hold?.settle({ action: decision.action, by: 'user' }) ? 'accepted' : 'settled';
  });

  function unqueue({ ids }: CallInput<'unqueue'>) {
    for (const id of ids) holds.queued.delete(id);
    changed.emit();
    return null;
  }

  /** Resolves with whether the next of the group may follow. */
  async function retryAndWatch(id: string, route: CallInput<'retryInTurn'>['route']): Promise<boolean> {
    const turn = holds.queued.has(id) && holds.open.get(id)?.turn;
    if (!turn) return true;
    const watching = new AbortController();
    const fared = new Promise<boolean>((resolve) => turn.fared.on(resolve, watching.signal));
    try {
      return (await decide({ id, action: 'retry', route })) === 'settled' || (await fared);
    } finally {
      watching.abort();
    }
  }

  /** Each waits for the first output of the one before, which also keeps them from arriving in a burst. */
  async function retryInTurn({ ids: given, route }: CallInput<'retryInTurn'>) {
    if (route) await choice.check(route);
    const ids = given.filter((id) => holds.open.has(id) && !holds.queued.has(id));
    for (const id of ids) holds.queued.add(id);
    changed.emit();
    (async () => {
      for (const id of ids) if (!(await retryAndWatch(id, route).catch(() => false))) break;
      unqueue({ ids });
    })();
    return null;
  }

  return { decide, retryInTurn, unqueue };
}
