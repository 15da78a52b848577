import type { WireName } from '../link/wire.ts';
import type { Emitter } from '../util/emitter.ts';
import type { Capabilities } from './capabilities.ts';
import type { HostCall } from './http.ts';
import type { DshEvent, Projections, SessionRow } from './schemas.ts';

/** What a host says by itself. Notices are lost while the link is down, so they prompt reads and replace none. */
export type HostNotice =
  | SessionNotice
  /** One of the events that the host forwards by name, such as `settings/document-updated`. */
  | { kind: 'signal'; name: string; args: unknown[] };

export type SessionNotice = { sessionId: string } & (
  | { kind: 'added' | 'unloaded' | 'deleted' }
  | { kind: 'running'; running: boolean }
  /** The agent reported an error. Its code is only in the session's log. */
  | { kind: 'error' }
  /**
   * From every session on the legacy wire, and from those that the page follows on the current one. Of a reply's
   * deltas only the first comes, and then one every five seconds.
   */
  | { kind: 'event'; event: DshEvent }
  | { kind: 'queue'; items: unknown[] }
  | { kind: 'projection'; key: string; value: unknown; seq: number }
);

export interface PageRequest {
  /** Leave it out for the newest page. */
  beforeSeq?: number;
  /** Counts user and assistant messages, with all the events between them. */
  maxMessages: number;
  signal?: AbortSignal;
}

export interface HistoryPage {
  /** Oldest first. */
  events: DshEvent[];
  hasMore: boolean;
}

/** A dsh host, the same on both wires. No read wakes a cold session. */
export interface Host {
  readonly wire: WireName;
  readonly capabilities: Capabilities;
  /** A call by its endpoint, for the companion. dsh's own operations go through `invoke`. */
  readonly call: HostCall;
  readonly notices: Emitter<[HostNotice]>;
  /** Takes a frame that the page script passed on. One that it does not understand is ignored. */
  accept(frame: unknown): void;
  /**
   * Opens a stream on dsh's socket, on the current wire only. It resolves when the host ends it and rejects on
   * the host's error. A lost link ends it in silence: open it again on the next connection.
   */
  stream?(
    endpoint: string,
    args: object,
    onItem: (item: unknown) => void,
    signal: AbortSignal,
  ): Promise<void>;
  listSessions(): Promise<SessionRow[]>;
  readPage(session: SessionRow, request: PageRequest): Promise<HistoryPage>;
  /** The session's present values of `REPORTED_PROJECTIONS`. */
  readProjections(session: SessionRow): Promise<Projections | undefined>;
}
