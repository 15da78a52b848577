import { randomUUID } from 'node:crypto';
import type { Hold } from '../../lib/companion/protocol.ts';
import { planTimeout } from '../../lib/requests/in-place.ts';
import type { Core } from '../core.ts';
import { AwakeTimer } from './awake-timer.ts';
import type { Turn } from './turn.ts';

export type Verdict = { action: 'retry' | 'give-up'; by: 'user' | 'timeout' } | { action: 'released' };
export type HoldFacts = Omit<Hold, 'id' | 'time' | 'automatic' | 'timeout' | 'isQueued'>;

export interface OpenHold {
  facts: HoldFacts;
  turn: Turn;
  view(): Hold;
  /** Whether this call was the one that ended the hold. */
  settle(verdict: Verdict): boolean;
}

/** The failed requests whose turns wait. */
export class Holds {
  readonly open = new Map<string, OpenHold>();
  /** The ids of the holds that wait for their turn in a group's retry. */
  readonly queued = new Set<string>();
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Resolves with the first verdict: the user's, the timeout's, or a release when `signal` aborts. */
  hold(facts: HoldFacts, turn: Turn, signal: AbortSignal): Promise<Verdict> {
    const { settings, changed } = this.#core;
    const id = randomUUID();
    const time = Date.now();
    const over = new AbortController();
    const { promise, resolve } = Promise.withResolvers<Verdict>();
    let plan: ReturnType<typeof planTimeout>;
    let timer: AwakeTimer | undefined;

    const settle = (verdict: Verdict) => {
      if (!this.open.delete(id)) return false;
      this.queued.delete(id);
      timer?.cancel();
      over.abort();
      changed.emit();
      resolve(verdict);
      return true;
    };
    // A new timeout starts afresh, so that shortening it never ends a hold under the user's hands.
    const setClock = () => {
      const next = planTimeout(facts.failure, settings.value, turn.capLeft);
      if (next?.afterMs === plan?.afterMs && next?.action === plan?.action) return;
      plan = next;
      timer?.cancel();
      const expire = () => next && settle({ action: next.action, by: 'timeout' });
      timer = next && new AwakeTimer(next.afterMs, expire, () => changed.emit());
    };
    const view = (): Hold => ({
      ...facts,
      id,
      time,
      automatic: turn.automatic,
      isQueued: this.queued.has(id),
      timeout: plan && timer && { at: timer.at, action: plan.action },
    });

    setClock();
    this.open.set(id, { facts, turn, view, settle });
    settings.changed.on(setClock, over.signal);
    const release = () => settle({ action: 'released' });
    signal.addEventListener('abort', release, { signal: over.signal });
    if (signal.aborted) release();
    changed.emit();
    return promise;
  }
}
