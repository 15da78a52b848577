import { seededRandom } from '../link.ts';
import type { Backend } from '../stand-in/host/backend.ts';
import { startHeartbeat } from '../stand-in/host/heartbeat.ts';

export interface LinkShape {
  roundTripMs: number;
  /** Each one-way trip takes up to this much longer. */
  jitterMs?: number;
  bytesPerSecond?: number;
}

/** A TCP connection in virtual time. Each direction keeps its order. */
export class Connection {
  dead = false;
  readonly #network: Network;
  readonly #arrival = { up: 0, down: 0 };

  constructor(network: Network) {
    this.#network = network;
    this.dead = network.offline || network.swallowing;
  }

  send(direction: 'up' | 'down', bytes: number, deliver: () => void, isAborted = () => false): void {
    const network = this.#network;
    if (this.dead) return;
    const sentAt = direction === 'down' ? network.transmit(bytes) : Date.now();
    this.#arrival[direction] = Math.max(this.#arrival[direction], sentAt + network.oneWayMs());
    setTimeout(() => this.dead || isAborted() || deliver(), this.#arrival[direction] - Date.now());
  }
}

/** What lies between one page and its host. */
export class Network {
  hostUp = true;
  offline = false;
  refusesHead = false;
  /** New connections hang, as behind a tunnel that has lost its far end. */
  swallowing = false;
  /** Dials that failed before the page closed them. Firefox delays the next one for each. */
  failedDials = 0;
  readonly sockets = new Set<{ connection: Connection; cut(): void }>();
  /** The browser's idle HTTP connections, most recently used last. */
  readonly pool: Connection[] = [];
  /** Each socket dialed, each frame sent up and each HTTP request. */
  readonly traffic: { time: number; what: string }[] = [];
  readonly heartbeat: ReturnType<typeof startHeartbeat>;
  readonly backend: Backend;
  readonly #shape: LinkShape;
  readonly #seed: number;
  #freeAt = 0;

  constructor(backend: Backend, shape: LinkShape, seed: number, heartbeatMs: number) {
    this.backend = backend;
    this.#shape = shape;
    this.#seed = seed;
    this.heartbeat = startHeartbeat(heartbeatMs);
  }

  /** Jitter goes by the moment, not by the packet, so that every arm of a comparison meets the same link. */
  oneWayMs(): number {
    const random = seededRandom(Math.imul(this.#seed ^ Math.floor(Date.now() / 50), 2654435761) >>> 0);
    random();
    return Math.round(this.#shape.roundTripMs / 2 + random() * (this.#shape.jitterMs ?? 0));
  }

  /** When `bytes` will have left the host, behind whatever is leaving now. */
  transmit(bytes: number): number {
    this.#freeAt =
      Math.max(this.#freeAt, Date.now()) + (1000 * bytes) / (this.#shape.bytesPerSecond ?? Infinity);
    return Math.round(this.#freeAt);
  }

  /** Nothing leaves the host for this long. */
  pauseHost(ms: number): void {
    this.#freeAt = Date.now() + ms;
  }

  /** Drops what has not left the host yet. */
  dropBacklog(): void {
    this.#freeAt = 0;
  }

  record(what: string): void {
    this.traffic.push({ time: Date.now(), what });
  }

  blackHole(what: 'sockets' | 'all'): void {
    for (const { connection } of this.sockets) connection.dead = true;
    if (what === 'all') for (const connection of this.pool) connection.dead = true;
  }

  /** As the heartbeat does, or a host that stops. */
  cutSockets(): void {
    for (const socket of this.sockets) socket.cut();
  }
}
