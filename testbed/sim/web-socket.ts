import type { MuxSocket } from '../stand-in/host/mux.ts';
import { Connection, type Network } from './network.ts';

/** The host's end of a socket. */
export type Serve = (path: string, socket: MuxSocket) => { receive(text: string): void; closed(): void };

/** A `WebSocket` class over the simulated network. */
export function simulatedWebSocket(network: Network, serve: Serve, pinged: boolean) {
  return class extends EventTarget {
    static CONNECTING = 0;
    static OPEN = 1;
    static CLOSED = 3;
    readyState = 0;
    readonly url: string;
    readonly connection = new Connection(network);
    #host: ReturnType<Serve> | undefined;
    #ended = false;

    constructor(url: string | URL) {
      super();
      this.url = String(url);
      const { pathname } = new URL(url);
      network.record(`dial ${pathname}`);
      network.sockets.add(this);
      for (const type of ['open', 'message', 'close']) {
        // Last, as a handler that is assigned later would be.
        queueMicrotask(() => this.addEventListener(type, (event) => Object(this)[`on${type}`]?.(event)));
      }
      if (network.offline) setTimeout(() => this.#closed());
      // One round trip for TCP, and one for the upgrade.
      this.#up(() =>
        this.#down(0, () => (network.hostUp ? this.#up(() => this.#accept(pathname)) : this.#closed())),
      );
    }

    send(text: string): void {
      network.record(`frame ${text.slice(0, 200)}`);
      this.#up(() => this.#host?.receive(text));
    }

    close(): void {
      if (this.readyState >= 2) return;
      this.readyState = 2;
      this.#up(() => this.cut());
    }

    ping(): void {
      this.#down(2, () => this.#up(() => network.heartbeat.alive(this)));
    }

    terminate(): void {
      this.cut();
    }

    cut(): void {
      if (this.#ended) return;
      this.#ended = true;
      this.#host?.closed();
      network.heartbeat.forget(this);
      network.sockets.delete(this);
      if (this.connection.dead) return;
      network.dropBacklog();
      setTimeout(() => this.#closed(), network.oneWayMs());
    }

    #accept(path: string): void {
      if (!network.hostUp) return void this.cut();
      this.#down(0, () => {
        if (this.readyState !== 0) return;
        this.readyState = 1;
        this.dispatchEvent(new Event('open'));
      });
      if (pinged) network.heartbeat.alive(this);
      this.#host = serve(path, {
        send: (data) => {
          network.record(`down ${data.length}`);
          this.#down(
            data.length,
            () => this.readyState === 1 && this.dispatchEvent(new MessageEvent('message', { data })),
          );
        },
        close: () => this.cut(),
      });
    }

    #closed(): void {
      if (this.readyState === 0) network.failedDials++;
      network.sockets.delete(this);
      this.readyState = 3;
      this.dispatchEvent(new CloseEvent('close', { code: 1006 }));
    }

    #up(deliver: () => void): void {
      this.connection.send('up', 0, deliver, () => this.#ended);
    }

    #down(bytes: number, deliver: () => void): void {
      this.connection.send('down', bytes, deliver, () => this.#ended);
    }
  };
}
