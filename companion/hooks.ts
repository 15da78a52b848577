import type { HookStatus } from '../lib/companion/protocol.ts';
import { MAX_TEXT_LENGTH } from '../lib/messages/fields.ts';
import { redact } from '../lib/requests/redact.ts';
import { messageOf } from '../lib/util/async.ts';
import { Scope } from '../lib/util/scope.ts';
import type { Context } from './dsh.ts';

/** One place where the companion reaches into dsh. Its faults stop here, and show in its status. */
export class Hook {
  readonly status: HookStatus;
  readonly #onChange: () => void;

  constructor(id: string, onChange: () => void) {
    this.status = { id, state: 'no-match', count: 0 };
    this.#onChange = onChange;
  }

  set(state: HookStatus['state'], reason?: string): void {
    if (state === this.status.state && reason === this.status.reason) return;
    Object.assign(this.status, { state, reason });
    this.#onChange();
  }

  steppedIn(): void {
    this.status.count++;
    this.#onChange();
  }

  readonly fail = (error: unknown): undefined => {
    const reason = redact(messageOf(error)).slice(0, MAX_TEXT_LENGTH);
    if (reason !== this.status.reason) console.warn(`[Lifeline] ${this.status.id}:`, error);
    this.set('failed', reason);
  };

  /** Gives nothing if `task` throws. */
  attempt<Result>(task: () => Result): Result | undefined {
    try {
      return task();
    } catch (error) {
      return this.fail(error);
    }
  }

  /** The hook is active from now on, unless `install` throws or says otherwise. */
  start(install: () => unknown): void {
    this.set('active');
    this.attempt(install);
  }

  /** For wrapping dsh's methods for as long as `ctx` lasts. */
  scopeIn(ctx: Context): Scope {
    const scope = new Scope(this.fail);
    ctx.effect(() => () => scope.end());
    return scope;
  }
}
