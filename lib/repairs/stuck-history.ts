import { type HistoryFault, historyFault, OWN_CODES } from '../dsh/causes.ts';
import { type Cause, hasMembers, type Session } from '../dsh/client.ts';
import { defineText } from '../i18n/text.ts';
import type { Link } from '../link/link.ts';
import { messageOf } from '../util/async.ts';
import { AT_EASE_MS, defineRepair, NO_CLIENT, NoMatchError, type RepairRun } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Stuck or failed history',
    fixes: 'A session never finishes loading, or stops updating, and nothing says why.',
  },
  zh: { name: '历史卡住或载入失败', fixes: '会话始终载入不完或不再更新，也没有任何提示。' },
});

/** The waits before each automatic reopen. After the last one, the user decides. */
const REOPEN_DELAYS_MS = [0, 1000, 3000];
/** A view that has stayed open this long gets its reopens back. */
const SETTLED_MS = 30_000;
const SLOW_MS = 8000;
/** An open can end without a word to subscribers. */
const LOOK_MS = 250;
/** No use in asking again: the session is gone, or another repair has already tried all it can. */
const FINAL_FAULTS: HistoryFault[] = ['gone', 'noAnswer', 'tooLarge'];

/** The current client's session, which rethrows what it does not know. The legacy one catches everything. */
interface StreamingSession extends Session {
  events: { dispose(): Promise<void> } | undefined;
  failEventStream(events: unknown, generation: number, error: unknown): void;
}

/**
 * D2, D5, D6 and `failEventStream`: dsh leaves a session in `loading` with nothing pending, or `open` on a dead
 * stream. Each becomes dsh's own error state with its cause, and a session in that state is opened again.
 */
export const stuckHistory = defineRepair({
  id: 'stuck-history',

  detect: ({ client, link }) => (client ? { target: { client, link } } : NO_CLIENT),

  apply({ client, link }, run) {
    let isHooked = false;
    let view: View | undefined;
    const look = run.poll(() => {
      const session = client.openSession;
      if (session !== view?.session) {
        run.clearNotice();
        view = session && new View(session, link, run);
      }
      if (session && !isHooked) {
        isHooked = true;
        hookSessions(Object.getPrototypeOf(session), run, look);
      }
      view?.look();
      return client.openSessionId && session?.openState !== 'open' ? LOOK_MS : AT_EASE_MS;
    });
    run.onEnd(client.sessions.list.subscribe(look));
    look();
    run.on(link.stateChanged, (state) => state === 'live' && view?.renew());
  },
});

class View {
  readonly session: Session;
  readonly #link: Link;
  readonly #run: RepairRun;
  #reopens = 0;
  #state = '';
  #since = Date.now();
  #told = false;
  #pending: Promise<void> | null = null;
  #thrown: unknown;

  constructor(session: Session, link: Link, run: RepairRun) {
    if (!hasMembers(session, 'openState', 'openError', 'openPromise', 'openGeneration', 'notifier', 'open')) {
      throw new NoMatchError('The session object has an unknown shape.');
    }
    this.session = session;
    this.#link = link;
    this.#run = run;
  }

  /** A new connection is a new chance. */
  renew(): void {
    this.#reopens = 0;
  }

  look(): void {
    const { session } = this;
    if (session.openPromise && session.openPromise !== this.#pending) {
      this.#pending = session.openPromise;
      this.#pending.catch((error) => {
        this.#thrown = error;
      });
    }
    if (session.openState === 'loading' && !session.openPromise) {
      showError(session, this.#thrown ?? 'The history load ended without a result.');
    }
    if (session.openState !== this.#state) this.#enter(session.openState);
    if (this.#link.state !== 'live') return;

    const elapsed = Date.now() - this.#since;
    if (session.openState === 'open' && elapsed > SETTLED_MS) this.renew();
    if (session.openState === 'loading' && elapsed > SLOW_MS)
      this.#tell(() => this.#run.notify({ kind: 'history-slow' }));
    if (session.openState === 'error') this.#recover(session.openError, elapsed);
  }

  #recover(cause: Cause | null, elapsed: number): void {
    const delay = FINAL_FAULTS.includes(historyFault(cause ?? {}))
      ? undefined
      : REOPEN_DELAYS_MS[this.#reopens];
    if (delay === undefined) {
      const notice = { kind: 'history-failed', code: cause?.code, message: cause?.message } as const;
      this.#tell(() => this.#run.notify(notice, () => this.#reopen()));
    } else if (elapsed >= delay) {
      this.#reopens++;
      this.#run.steppedIn();
      this.#reopen();
    }
  }

  #reopen(): void {
    this.#thrown = undefined;
    this.session.open().catch(() => {});
    this.#enter('loading');
    this.look();
  }

  #enter(state: string): void {
    this.#state = state;
    this.#since = Date.now();
    this.#told = false;
    this.#run.clearNotice();
  }

  #tell(notify: () => void): void {
    if (!this.#told) notify();
    this.#told = true;
  }
}

/** A session leaves `open` only by being opened again, or by the failure of its stream. */
function hookSessions(prototype: StreamingSession, run: RepairRun, look: () => void): void {
  run.wrap(prototype, 'open', (proceed) => {
    run.after(LOOK_MS, look);
    return proceed();
  });
  if (typeof prototype.failEventStream !== 'function') return;
  run.wrap(prototype, 'failEventStream', (proceed, _args, session) => {
    run.after(0, look);
    try {
      proceed();
    } catch (error) {
      showError(session as StreamingSession, error);
    }
  });
}

/** Does for a local throw what dsh does for a failure that the host reports. */
function showError(session: Session | StreamingSession, error: unknown): void {
  if ('failEventStream' in session) {
    session.events?.dispose().catch(() => {});
    session.events = undefined;
  }
  session.openGeneration++;
  session.openPromise = null;
  session.openState = 'error';
  session.openError = { code: OWN_CODES.fromPage, message: messageOf(error) };
  session.notifier.markDirty();
}
