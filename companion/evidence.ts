import { foldEvent, isTurnStart, NO_TURN, type Turn } from '../lib/dsh/requests/turn.ts';
import { isDelta } from '../lib/dsh/usage-facts.ts';
import { Emitter } from '../lib/util/emitter.ts';
import type { Core } from './core.ts';
import type { Context, Events } from './dsh.ts';
import type { Hook } from './hooks.ts';

/** Stands for whichever event a release fires after a failed attempt. */
export const FAILURE_EVENT = 'request failure';

export type RequiredEvent = keyof Events | typeof FAILURE_EVENT;

/** A turn that made a model request has ended. `hasFailed`: it ended with a failed attempt. */
export type TurnEndings = Emitter<[sessionId: string, hasFailed: boolean]>;

/** Reads the end of each turn from the session logs, which do not depend on the events that the hooks listen to. */
export function watchTurnEndings(ctx: Context): TurnEndings {
  const endings: TurnEndings = new Emitter();
  const turns = new Map<string, Turn>();
  const logged = new Emitter<Parameters<Events['session/event']>>();
  logged.on(({ id }, event) => {
    const before = isTurnStart(event) ? NO_TURN : turns.get(id);
    if (!before || isDelta(event)) return;
    const turn = foldEvent(before, event);
    if (turn.outcome === 'running') return void turns.set(id, turn);
    turns.delete(id);
    const hasFailed = turn.outcome === 'failed' && !!turn.request.hasFailed;
    if (hasFailed || turn.answered) endings.emit(id, hasFailed);
  });
  // The emitter keeps a throw from dsh.
  ctx.on('session/event', (session, event) => logged.emit(session, event));
  return endings;
}

/**
 * Sets a hook's state by whether dsh calls it. Registering a listener proves nothing, since Cordis accepts any event
 * name. The hook is `unverified` until each of `requiredEvents` has come, and `no-match` once a turn ends without one.
 */
export class EventEvidence {
  readonly #hook: Hook;
  readonly #unseenEvents: Set<RequiredEvent>;
  readonly #failedSessionIds = new Set<string>();
  #hasMissedFailure = false;

  constructor(hook: Hook, endings: TurnEndings, requiredEvents: RequiredEvent[]) {
    this.#hook = hook;
    this.#unseenEvents = new Set(requiredEvents);
    hook.set('unverified');
    endings.on((sessionId, hasFailed) => {
      const wasFailureSeen = this.#failedSessionIds.delete(sessionId);
      this.#hasMissedFailure ||= hasFailed && !wasFailureSeen && requiredEvents.includes(FAILURE_EVENT);
      const missed: RequiredEvent[] = [...this.#unseenEvents].filter((event) => event !== FAILURE_EVENT);
      if (this.#hasMissedFailure) missed.push(FAILURE_EVENT);
      if (missed.length > 0)
        this.#setState('no-match', `A turn ended without the event: ${missed.join(', ')}.`);
    });
  }

  record(event: RequiredEvent): void {
    if (this.#unseenEvents.delete(event)) this.#activateIfProven();
  }

  recordFailure(sessionId: string): void {
    this.#failedSessionIds.add(sessionId);
    this.#hasMissedFailure = false;
    this.#unseenEvents.delete(FAILURE_EVENT);
    this.#activateIfProven();
  }

  #activateIfProven(): void {
    if (this.#unseenEvents.size === 0 && !this.#hasMissedFailure) this.#setState('active');
  }

  #setState(state: 'active' | 'no-match', reason?: string): void {
    if (this.#hook.status.state !== 'failed') this.#hook.set(state, reason);
  }
}

/** Installs `listener` around every model call, as the whole of `hook`. */
export function wrapModelCalls({ ctx, turnEndings }: Core, hook: Hook, listener: Events['llm/stream']): void {
  const evidence = new EventEvidence(hook, turnEndings, ['llm/stream']);
  hook.attempt(() =>
    ctx.on('llm/stream', (call, next) => {
      evidence.record('llm/stream');
      return listener(call, next);
    }),
  );
}
