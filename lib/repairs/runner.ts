import type { Notice, RepairStatus } from '../messages/page-status.ts';
import { messageOf } from '../util/async.ts';
import { Scope } from '../util/scope.ts';
import { type DshPage, NoMatchError, type Repair, type RepairRun } from './repair.ts';

const MAX_TEXT = 500;

/** One repair on one page. It owns the state, so a repair cannot forget to report one. */
export class RepairSlot {
  status: RepairStatus;
  notice: Notice | undefined;
  retry: (() => void) | undefined;
  readonly #repair: Repair;
  readonly #onChange: () => void;
  /** Set from the moment the repair is applied until it is switched off, even if it fails. */
  #run: RepairRun | undefined;

  constructor(repair: Repair, onChange: () => void) {
    this.#repair = repair;
    this.#onChange = onChange;
    this.status = { id: repair.id, state: 'off', count: 0 };
  }

  /** Brings the repair in line with its switch and with what is now known of the page. */
  update(page: DshPage, enabled: boolean): void {
    if (!enabled) {
      this.#stop('off');
      this.#run = undefined;
      return;
    }
    if (this.#run) return;
    try {
      const found = this.#repair.detect(page);
      if ('state' in found) {
        this.#set(found.state, found.reason);
        return;
      }
      this.#run = this.#newRun();
      this.#set('active');
      this.#repair.apply(found.target, this.#run);
    } catch (error) {
      this.#fail(error);
    }
  }

  clearNotice(): void {
    if (!this.notice) return;
    this.notice = this.retry = undefined;
    this.#onChange();
  }

  #newRun(): RepairRun {
    const scope = new Scope((error) => scope.signal.aborted || this.#fail(error));
    return Object.assign(scope, {
      steppedIn: () => {
        this.status = { ...this.status, count: this.status.count + 1 };
        this.#onChange();
      },
      notify: scope.guard<Parameters<RepairRun['notify']>>(({ kind, code, message }, retry) => {
        this.retry = retry && scope.guard(retry);
        this.notice = {
          repair: this.status.id,
          kind,
          code: code?.slice(0, MAX_TEXT),
          message: message?.slice(0, MAX_TEXT),
          canRetry: retry !== undefined,
        };
        this.#onChange();
      }),
      clearNotice: () => this.clearNotice(),
    });
  }

  #fail(error: unknown): void {
    console.warn(`[Lifeline] The repair "${this.status.id}" has stopped.`, error);
    this.#stop(error instanceof NoMatchError ? 'no-match' : 'failed', messageOf(error).slice(0, MAX_TEXT));
  }

  #stop(state: RepairStatus['state'], reason?: string): void {
    this.#run?.end();
    this.clearNotice();
    this.#set(state, reason);
  }

  #set(state: RepairStatus['state'], reason?: string): void {
    if (state === this.status.state && reason === this.status.reason) return;
    this.status = { ...this.status, state, reason };
    this.#onChange();
  }
}
