import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { Link, seededRandom } from './link.ts';
import { listen, loopback } from './net.ts';

export interface SeenRequest {
  time: number;
  method: string;
  path: string;
  /** Whether the client asked for a WebSocket. */
  upgrade: boolean;
}

export interface FaultProxy {
  port: number;
  origin: string;
  /** Every request that a client sent, also those that a fault then stopped. */
  requests: SeenRequest[];
  /** The open WebSockets, or all open connections, carry nothing and never close. New ones pass. */
  blackHole(which: 'sockets' | 'all'): void;
  /** Resets every open connection. */
  cut(): void;
  /** Resets each new connection at its first request. With `cut`, the host looks down. */
  refuse(on?: boolean): void;
  /** Adds `ms`, give or take `jitterMs`, in each direction. Order is kept. */
  delay(ms: number, jitterMs?: number, seed?: number): void;
  /** Limits each direction, over all connections together. */
  throttle(bytesPerSecond: number): void;
  /** Passes a WebSocket request on as a plain one, as a reverse proxy does by default. */
  stripUpgrade(on?: boolean): void;
  /** Closes a connection after `ms` without traffic. 0 is never. */
  idleTimeout(ms: number): void;
  /** Ends every fault. Black-holed connections deliver what they held, as TCP does after an outage. */
  heal(): void;
  close(): Promise<void>;
}

interface Connection {
  client: Socket;
  upstream: Socket;
  isWebSocket: boolean;
  hole?: { healed: Promise<void>; heal(): void };
}

const WINDOW_BYTES = 1_000_000;
const REQUEST_LINE = /^([A-Z]+) (\S+) HTTP\/1\.[01]\r\n/;
const UPGRADE_HEADER = /^upgrade: *websocket\r\n/im;

/** A TCP proxy between two loopback ports that breaks the link on cue. */
export async function startProxy(targetPort: number): Promise<FaultProxy> {
  const requests: SeenRequest[] = [];
  const connections = new Set<Connection>();
  const [uplink, downlink] = [new Link(), new Link()];
  const faults = { refuse: false, stripUpgrade: false, idleMs: 0 };

  /** Clients send a request's head in one piece and do not pipeline, so a head starts a chunk. */
  function inspect(connection: Connection, bytes: Buffer): Buffer {
    const text = bytes.toString('latin1');
    const [, method, path] = REQUEST_LINE.exec(text) ?? [];
    if (!method || !path) return bytes;
    const upgrade = UPGRADE_HEADER.test(text);
    requests.push({ time: Date.now(), method, path, upgrade });
    connection.isWebSocket = upgrade && !faults.stripUpgrade;
    if (!upgrade || !faults.stripUpgrade) return bytes;
    return Buffer.from(
      text.replace(UPGRADE_HEADER, '').replace(/^connection:.*/im, 'Connection: close'),
      'latin1',
    );
  }

  function drop(connection: Connection, how: 'resetAndDestroy' | 'destroy') {
    connections.delete(connection);
    if (!connection.client.destroyed) connection.client[how]();
    connection.upstream.destroy();
  }

  // Half-open sockets, so that the end of a stream is relayed, delayed and lost like any byte.
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ port: targetPort, host: '127.0.0.1', allowHalfOpen: true, noDelay: true });
    const connection: Connection = { client, upstream, isWebSocket: false };
    const refused = faults.refuse;
    const gate = () => connection.hole?.healed;
    const [toHost, toClient] = [uplink.lane(upstream, gate), downlink.lane(client, gate)];
    connections.add(connection);

    client.on('data', (bytes: Buffer) => {
      const passed = connection.isWebSocket ? bytes : inspect(connection, bytes);
      if (refused) drop(connection, 'resetAndDestroy');
      else toHost(passed);
    });
    let backlog = 0;
    upstream.on('data', async (bytes: Buffer) => {
      backlog += bytes.length;
      // A slow link holds the sender back. Without this, a host could hand over any frame in an instant.
      if (backlog > WINDOW_BYTES) upstream.pause();
      await toClient(bytes);
      backlog -= bytes.length;
      if (backlog <= WINDOW_BYTES) upstream.resume();
    });
    client.on('end', () => toHost(null));
    upstream.on('end', () => toClient(null));
    client.setTimeout(faults.idleMs).on('timeout', () => connection.hole || drop(connection, 'destroy'));
    for (const socket of [client, upstream]) {
      socket.on('error', async () => {
        await gate();
        drop(connection, 'destroy');
      });
      socket.on('close', () => client.destroyed && upstream.destroyed && connections.delete(connection));
    }
  });

  const port = await listen(server);
  const proxy: FaultProxy = {
    port,
    origin: loopback(port),
    requests,
    blackHole(which) {
      for (const connection of connections) {
        if (which === 'sockets' && !connection.isWebSocket) continue;
        const { promise, resolve } = Promise.withResolvers<void>();
        connection.hole ??= { healed: promise, heal: resolve };
      }
    },
    cut() {
      for (const connection of connections) drop(connection, 'resetAndDestroy');
    },
    refuse(on = true) {
      faults.refuse = on;
    },
    delay(ms, jitterMs = 0, seed = 1) {
      const random = seededRandom(seed);
      uplink.delayMs = downlink.delayMs = () => ms + jitterMs * (2 * random() - 1);
    },
    throttle(bytesPerSecond) {
      uplink.bytesPerSecond = downlink.bytesPerSecond = bytesPerSecond;
    },
    stripUpgrade(on = true) {
      faults.stripUpgrade = on;
    },
    idleTimeout(ms) {
      faults.idleMs = ms;
      for (const { client } of connections) client.setTimeout(ms);
    },
    heal() {
      proxy.refuse(false);
      proxy.delay(0);
      proxy.throttle(Infinity);
      proxy.stripUpgrade(false);
      proxy.idleTimeout(0);
      for (const connection of connections) {
        connection.hole?.heal();
        connection.hole = undefined;
      }
    },
    async close() {
      for (const connection of connections) drop(connection, 'destroy');
      await once(server.close(), 'close');
    },
  };
  return proxy;
}
