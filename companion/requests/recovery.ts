import * as v from 'valibot';
import { type CompanionState, MAX_IN_SNAPSHOT } from '../../lib/companion/protocol.ts';
import { Failure, safeFailure } from '../../lib/requests/failure.ts';
import { MAX_ATTEMPTS } from '../../lib/requests/turn.ts';
import type { Core } from '../core.ts';
import type { EndedStep, RawFailure, Recovery } from '../dsh.ts';
import type { Fallbacks } from './fallbacks.ts';
import { ancestorsOf } from './family.ts';
import type { Holds } from './holds.ts';
import { prepareResume } from './resume.ts';
import { applyRetryCount } from './retry-count.ts';
import { type Request, routeOf, type Turn } from './turn.ts';
import { countdown, type Waits } from './waits.ts';

const RETRY: Recovery = { kind: 'retry' };

interface Parts {
  holds: Holds;
  waits: Waits;
  fallbacks: Fallbacks;
}

/** What happens after a failed attempt, in order: dsh's own recovery, a long Retry-After, a fallback, a hold. */
export function createRecovery(core: Core, { holds, waits, fallbacks }: Parts) {
  const { ctx, settings, lifetime, changed } = core;
  const ended: CompanionState['ended'] = [];

  /** Runs before dsh's recovery. What it returns runs after, and has the last word. */
  function prepare(step: EndedStep, rawFailure: RawFailure, turn: Turn, request: Request) {
    const { session } = step.agent;
    const { provider } = request.config;
    const failure = safeFailure(v.parse(Failure, rawFailure));
    const attempt = {
      time: Date.now(),
      route: routeOf(request.config),
      failure: { ...failure, message: undefined },
    };
    request.attempts = [...request.attempts, attempt].slice(-MAX_ATTEMPTS);

    const count = settings.value.retryCount;
    const done = request.retries.get(provider) ?? 0;
    const plan =
      count === null ? undefined : applyRetryCount(step, failure, { count, done, capLeft: turn.capLeft });
    const countRetry = () => {
      request.retries.set(provider, done + 1);
      if (plan?.isAdded) turn.added++;
    };
    const end = (by: (typeof ended)[number]['by']): Recovery => {
      if (ended.push({ sessionId: session.id, turn: turn.number, by }) > MAX_IN_SNAPSHOT) ended.shift();
      changed.emit();
      return undefined;
    };

    /** Sends the request again, in a new turn if it goes to another model and a step cannot. */
    function resend(): Recovery {
      if (turn.router.canResend(request.config)) return RETRY;
      turn.resume = prepareResume(ctx, step.agent);
      return end('resumed');
    }

    async function hold(signal: AbortSignal): Promise<Recovery> {
      // When no fallback has helped, the decision is about the user's own route.
      const own = request.displaced ?? { config: request.config, failure };
      if (request.displaced) turn.router.revert(own.config);
      request.displaced = undefined;
      const facts = {
        sessionId: session.id,
        ancestors: ancestorsOf(ctx, session),
        turn: turn.number,
        seq: Math.max(0, session.seq - 1),
        route: routeOf(own.config),
        failure: own.failure,
        attempts: request.attempts,
      };
      const verdict = await holds.hold(facts, turn, signal);
      if (verdict.action === 'released') return;
      if (verdict.action === 'give-up') return end(verdict.by === 'user' ? 'give-up' : 'timeout');
      if (verdict.by === 'timeout') turn.added++;
      return resend();
    }

    return async (byDsh: Recovery): Promise<Recovery> => {
      if (byDsh && plan) countRetry();
      const signal = AbortSignal.any([step.signal, lifetime]);
      if (byDsh || signal.aborted) return byDsh;
      if (plan?.by === 'companion') {
        countRetry();
        const facts = {
          sessionId: session.id,
          provider,
          reason: 'retry-after',
          automatic: turn.automatic,
        } as const;
        await waits.wait(
          facts,
          countdown(() => failure.providerRetryAfterMs ?? 0),
          signal,
        );
        return signal.aborted ? undefined : resend();
      }
      if (await fallbacks.tryNext(session.id, turn, request, failure))
        return signal.aborted ? undefined : resend();
      if (settings.value.hold) return hold(signal);
      if (turn.capLeft <= 0) return end('attempts');
      turn.mayBeContinued = session.header.origin !== 'subagent';
    };
  }

  return { prepare, ended };
}
