import { randomUUID } from 'node:crypto';
import { type Fallback, MAX_IN_SNAPSHOT } from '../../lib/companion/protocol.ts';
import type { Failure } from '../../lib/requests/failure.ts';
import { mayFallBack } from '../../lib/requests/in-place.ts';
import { isSameRoute } from '../../lib/requests/turn.ts';
import type { Core } from '../core.ts';
import type { ModelChoice } from './model-choice.ts';
import { type Request, routeOf, type Turn } from './turn.ts';

/** Moves a turn to the next route on the user's list, and keeps a notice of each request served that way. */
export class Fallbacks {
  notices: Fallback[] = [];
  readonly #core: Core;
  readonly #choice: ModelChoice;

  constructor(core: Core, choice: ModelChoice) {
    this.#core = core;
    this.#choice = choice;
  }

  /** Returns whether the request is to be sent again, by another route. */
  async tryNext(sessionId: string, turn: Turn, request: Request, failure: Failure): Promise<boolean> {
    if (turn.capLeft <= 0 || !mayFallBack(failure, request.outputBegan)) return false;
    turn.triedFallbacks.push(routeOf(request.config));
    const succeeds = (task: Promise<void>) =>
      task.then(
        () => true,
        () => false,
      );
    for (const route of this.#core.settings.value.fallbacks) {
      if (turn.triedFallbacks.some((tried) => isSameRoute(tried, route))) continue;
      turn.triedFallbacks.push(route);
      if (!(await succeeds(this.#choice.check(route)))) continue;
      // A session with no model picked keeps whichever served last. Its own is made its pick, so that the next
      // turn returns to it, unless the user may have picked another since.
      const isOwnRoute = turn.triedFallbacks[0] && isSameRoute(turn.triedFallbacks[0], request.config);
      if (isOwnRoute && this.#choice.picks === request.picksBefore) {
        await succeeds(this.#choice.choose(sessionId, request.config));
      }
      request.displaced ??= { config: request.config, failure };
      turn.router.divert(route);
      turn.added++;
      return true;
    }
    return false;
  }

  /** A request has been answered in full. */
  answered(sessionId: string, request: Request): void {
    const { displaced } = request;
    request.displaced = undefined;
    if (!displaced || isSameRoute(displaced.config, request.config)) return;
    const routes = { from: routeOf(displaced.config), to: routeOf(request.config) };
    const notice = { id: randomUUID(), sessionId, time: Date.now(), ...routes, failure: displaced.failure };
    this.notices = [...this.notices.filter((old) => old.sessionId !== sessionId), notice].slice(
      -MAX_IN_SNAPSHOT,
    );
    this.#core.changed.emit();
  }

  acknowledge(id: string): void {
    this.notices = this.notices.filter((notice) => notice.id !== id);
    this.#core.changed.emit();
  }
}
