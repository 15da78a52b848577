import type { Client } from '../dsh/client.ts';
import type { Scope } from '../util/scope.ts';
import type { Link } from './link.ts';
import type { TappedSocket } from './socket-tap.ts';

export type WireName = 'current' | 'legacy';

/** Reads the socket that carries a wire's session events, for as long as that socket lives. */
export interface Carrier {
  readonly socket: TappedSocket;
  /** `unknown` when the check itself could not be made. */
  check(): Promise<'alive' | 'dead' | 'unknown'>;
  /** The newest event of a session that has come on this socket. */
  lastSeq(sessionId: string): number | undefined;
  /** Whether the host has logged an event after `seq`. It says no when it cannot tell. */
  hostHasMore(sessionId: string, seq: number): Promise<boolean>;
}

/** What the page script needs to know of one of dsh's wires. */
export interface Wire {
  name: WireName;
  /** How the paths of its sockets end. The first one is the carrier's. */
  sockets: readonly [string, ...string[]];
  /** HTTP calls that only read, so that sending one twice does no harm. */
  readCalls: RegExp;
  promptCalls: RegExp;
  carry(socket: TappedSocket, link: Link): Carrier;
  /** Reads one of the other sockets. */
  listen?(socket: TappedSocket, link: Link): void;
  /** Returns a function that makes dsh dial now instead of at the end of its backoff. */
  redialer(scope: Scope, link: Link, client: () => Client | undefined): () => void;
}
