import * as v from 'valibot';
import { Count, Id, upTo } from '../messages/fields.ts';
import type { Card } from '../requests/card.ts';
import { SessionFacts } from '../requests/turn.ts';
import { CALLS, CompanionState, Greeting, MAX_IN_SNAPSHOT, Snapshot } from './protocol.ts';

const Session = v.object({ ...SessionFacts.entries, turn: v.optional(Count) });

const Ready = v.object({
  kind: v.literal('ready'),
  ...v.pick(Snapshot, ['boot', 'revision']).entries,
  version: Id,
  mayConfigure: v.boolean(),
  /** Those that the holds, waits and fallbacks name. */
  sessions: upTo(3 * MAX_IN_SNAPSHOT, Session),
  /** How far the host's clock is ahead of the browser's. */
  clockLead: v.pipe(v.number(), v.minValue(-1e13), v.maxValue(1e13)),
  ...v.omit(CompanionState, ['now', 'journalEnd']).entries,
});

/** What a tab tells the hub of its host's companion. Parsing it redacts it. */
export const CompanionReport = v.variant('kind', [
  v.object({ kind: v.literal('absent') }),
  v.object({ kind: v.literal('other-version'), ...Greeting.entries }),
  Ready,
]);
export type CompanionReport = v.InferOutput<typeof CompanionReport>;
export type HostCompanion = CompanionReport & { origin: string; reportedAt: number };

const command = <Name extends keyof typeof CALLS>(name: Name) =>
  v.object({ name: v.literal(name), input: CALLS[name].input as (typeof CALLS)[Name]['input'] });

/** What a view may have a tab ask of the companion. */
export const CompanionCommand = v.variant('name', [
  command('decide'),
  command('retryInTurn'),
  command('unqueue'),
  command('acknowledge'),
  command('configure'),
]);
export type CompanionCommand = v.InferOutput<typeof CompanionCommand>;

/** Under a name that has no tab a host's report grows old. What a newer one no longer lists is over. */
function withoutSettled(host: HostCompanion, hosts: HostCompanion[]): HostCompanion {
  if (host.kind !== 'ready') return host;
  const newer = hosts.flatMap((other) =>
    other.kind === 'ready' && other.boot === host.boot && other.revision > host.revision ? other : [],
  );
  const stillIn = (list: 'holds' | 'fallbacks', id: string) =>
    newer.every((other) => other[list].some((item) => item.id === id));
  return {
    ...host,
    holds: host.holds.filter(({ id }) => stillIn('holds', id)),
    fallbacks: host.fallbacks.filter(({ id }) => stillIn('fallbacks', id)),
  };
}

/** What the inbox shows of these hosts' companions, with times by the browser's clock. */
export function inboxItemsOf(hosts: HostCompanion[]) {
  const ready = hosts.flatMap((reported) => {
    const host = withoutSettled(reported, hosts);
    if (host.kind !== 'ready') return [];
    const sessions = new Map(host.sessions.map((session) => [session.sessionId, session]));
    const about = (sessionId: string) => ({ sessionId, ...sessions.get(sessionId), origin: host.origin });
    return { ...host, about, local: (time: number) => Math.max(0, time - host.clockLead) };
  });

  const cards = ready.flatMap(({ holds, about, local }) =>
    holds.map(
      ({ id, sessionId, ancestors, automatic, isQueued, timeout, time, attempts, ...failed }): Card => ({
        ...about(sessionId),
        ...failed,
        time: local(time),
        attempts: attempts.map(({ time, route, failure: { code, status } }, index) => ({
          time: local(time),
          code,
          status,
          cause: index > 0 ? 'retry' : undefined,
          model: route.model === failed.route.model ? undefined : route.model,
        })),
        retries: Math.max(0, attempts.length - 1),
        compactions: 0,
        stranded: 0,
        seamless: false,
        state: 'open',
        streak: 0,
        hold: {
          id,
          ancestors,
          automatic,
          isQueued,
          timeout: timeout && { ...timeout, at: local(timeout.at) },
        },
      }),
    ),
  );
  const waits = ready.flatMap(({ waits, about, local }) =>
    waits.flatMap(({ sessionId, ...wait }) =>
      sessionId ? { ...wait, ...about(sessionId), until: local(wait.until) } : [],
    ),
  );
  const fallbacks = ready.flatMap(({ fallbacks, about }) =>
    fallbacks.map((fallback) => ({ ...about(fallback.sessionId), ...fallback })),
  );
  // One host can be open under two names, and a session can wait for its title as well.
  const oneEach = <Item extends { sessionId: string }>(items: Item[]) => [
    ...new Map(items.map((item) => [item.sessionId, item])).values(),
  ];
  return { cards, waits: oneEach(waits), fallbacks: oneEach(fallbacks) };
}

export type InboxItems = ReturnType<typeof inboxItemsOf>;
