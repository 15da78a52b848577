import * as v from 'valibot';
import { listModels, stopTurn } from '../../dsh/requests/commands.ts';
import { readPolicies, writePolicy } from '../../dsh/requests/providers.ts';
import { sessionFactsOf } from '../../dsh/requests/report.ts';
import { PolicyEdit } from '../../dsh/requests/retry-policy.ts';
import { rememberDefaultModel } from '../../dsh/requests/settings.ts';
import { labelledRows } from '../../dsh/sidebar.ts';
import { Count, Id } from '../../messages/fields.ts';
import { NoInput, procedure } from '../../messages/rpc.ts';
import { ModelChoice, type Refusal } from '../../requests/card.ts';
import { sleep } from '../../util/async.ts';
import { companionProcedures } from '../companion/procedures.ts';
import type { Tab } from '../tab.ts';
import { continueTurn, refusal } from './continue.ts';

const Session = v.object({ sessionId: Id });
const MAX_NAMED_PROMPTS = 5;
const SWITCH_MS = 200;

export function requestProcedures({ features, page }: Pick<Tab, 'features' | 'page'>) {
  const connected = () => {
    const running = features.peek();
    if (!running) throw new Error('This tab is not connected to dsh.');
    return { ...running.connection, ...running.requests };
  };
  const openSessionId = () => page.status.peek()?.openSessionId;

  return {
    ...companionProcedures({ features }),

    'requests.isReady': procedure(NoInput, (): boolean => !!features.peek() && page.isLive.peek()),

    /** The session that the user has before their eyes, if any. */
    'requests.inView': procedure(NoInput, () =>
      document.visibilityState === 'visible' && document.hasFocus() ? openSessionId() : undefined,
    ),

    'requests.open': procedure(Session, async ({ sessionId }): Promise<void> => {
      await connected().sessions.find(sessionId);
      page.send({ type: 'open-session', sessionId });
      await sleep(SWITCH_MS);
      // Newer clients have no call for this.
      if (openSessionId() !== sessionId) labelledRows().get(sessionId)?.click();
    }),

    'requests.continue': procedure(
      v.object({ sessionId: Id, seq: Count, model: v.optional(ModelChoice) }),
      (request) => continueTurn(connected(), request),
    ),

    'requests.reread': procedure(Session, async ({ sessionId }): Promise<void> => {
      await connected().turns.read(sessionId);
    }),

    'requests.stop': procedure(
      v.object({ sessionId: Id, turn: Count }),
      async ({ sessionId, turn }): Promise<Refusal | undefined> => {
        const { host, sessions, turns } = connected();
        try {
          const now = await turns.read(sessionId);
          const session = sessions.get(sessionId);
          if (session && now?.number === turn && now.outcome === 'running')
            await stopTurn(host, sessionFactsOf(session, now));
        } catch (error) {
          return refusal('host', error);
        }
      },
    ),

    'requests.stranded': procedure(Session, async ({ sessionId }): Promise<string[]> => {
      const { turns } = connected();
      const turn = turns.get(sessionId) ?? (await turns.read(sessionId, { whole: true }));
      return turn?.queue.flatMap(({ preview }) => preview ?? []).slice(0, MAX_NAMED_PROMPTS) ?? [];
    }),

    'requests.models': procedure(NoInput, async () => {
      const { host } = connected();
      const [groups, restore] = await Promise.all([listModels(host), rememberDefaultModel(host)]);
      return { groups, restoresDefault: !!restore };
    }),

    'requests.policies': procedure(NoInput, () => readPolicies(connected().host)),

    'requests.editPolicy': procedure(v.object({ provider: Id, edit: PolicyEdit }), ({ provider, edit }) =>
      writePolicy(connected().host, provider, edit),
    ),
  };
}
