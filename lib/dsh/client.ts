import type { Context } from './loader.ts';

export interface Store<State> {
  getSnapshot(): State;
  subscribe(listener: () => void): () => void;
}

export interface Cause {
  code: string;
  message: string;
}

/** dsh's session object. Its fields are private in TypeScript only, so a repair checks those it relies on. */
export interface Session extends Store<unknown> {
  sessionId: string;
  openState: 'cold' | 'loading' | 'open' | 'error';
  openError: Cause | null;
  openPromise: Promise<void> | null;
  openGeneration: number;
  /** The first loaded event. */
  baseSeq: number;
  hasMore: boolean;
  running: boolean;
  promptError: unknown;
  firstPromptPendingTurn?: boolean;
  notifier: { markDirty(): void };
  open(): Promise<void>;
  resync(): Promise<void>;
  loadOlder(): Promise<void>;
}

export interface SessionListRow {
  running: boolean;
  retainedBy?: { mainView?: number };
}

export interface Sessions {
  list: Store<{ current?: string; byId: Record<string, SessionListRow>; phase: string }>;
  binding(id: string): { session: Session } | undefined;
  open?(id: string): void;
}

export function hasMembers(value: unknown, ...names: string[]): boolean {
  return names.every((name) => name in Object(value));
}

/** The running dsh client, as far as it is the same on both wires. */
export class Client {
  readonly #root: Context;
  readonly sessions: Sessions;

  /** Gives nothing until dsh has a `sessions` service of a shape that we know. */
  static of(root: Context): Client | undefined {
    const sessions = root.get('sessions');
    return hasMembers(sessions, 'list', 'binding') ? new Client(root, sessions as Sessions) : undefined;
  }

  private constructor(root: Context, sessions: Sessions) {
    this.#root = root;
    this.sessions = sessions;
  }

  /** A service, if it exists and has all of `members`. */
  service<Service>(name: string, ...members: (keyof Service & string)[]): Service | undefined {
    const service = this.#root.get(name);
    return hasMembers(service, ...members) ? (service as Service) : undefined;
  }

  get openSessionId(): string | undefined {
    const list = this.sessions.list.getSnapshot();
    if ('current' in list) return list.current;
    return Object.keys(list.byId).find((id) => list.byId[id]?.retainedBy?.mainView);
  }

  get openSession(): Session | undefined {
    const id = this.openSessionId;
    return id === undefined ? undefined : this.sessions.binding(id)?.session;
  }

  /** Navigation moved out of the session client in 0.1.7. */
  showSession(id: string): void {
    const navigation = this.service<{ openSession(id: string): void }>('uiWorkspace', 'openSession');
    if (navigation) navigation.openSession(id);
    else this.sessions.open?.(id);
  }

  get anyRunning(): boolean {
    return Object.values(this.sessions.list.getSnapshot().byId).some((row) => row.running);
  }
}
