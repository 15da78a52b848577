import { within } from '../util/async.ts';
import { Emitter } from '../util/emitter.ts';
import type { Scope } from '../util/scope.ts';
import { tapConstructor } from '../util/tap-constructor.ts';
import { Patience } from './patience.ts';
import { TappedSocket } from './socket-tap.ts';
import type { Carrier, Wire } from './wire.ts';

export const LINK_STATES = ['connecting', 'live', 'reconnecting', 'down'] as const;
export type LinkState = (typeof LINK_STATES)[number];

/** An outage longer than this is no hiccup, and the user is told. */
const DOWN_AFTER_MS = 10_000;

/** dsh's connection to its host, across the sockets that come and go. It observes, and acts only when asked. */
export class Link {
  readonly patience = new Patience();
  readonly stateChanged = new Emitter<[LinkState]>();
  readonly dialed = new Emitter<[Carrier]>();
  /** The few frames that the extension wants to see outside the page. */
  readonly reported = new Emitter<[frame: string]>();
  /** For short-lived sockets of our own. */
  readonly Socket: typeof WebSocket;
  state: LinkState = 'connecting';
  hasBeenLive = false;
  wire: Wire | undefined;
  carrier: Carrier | undefined;
  /** While set, it may give dsh something else in place of a new socket. */
  divert: ((url: string) => WebSocket | undefined) | undefined;
  readonly #sockets = new Map<string, TappedSocket>();
  /** Set while the link is not live. Calling it ends the wait for `down`. */
  #endOutage: ((isLive: true) => void) | undefined;

  constructor(scope: Scope, wires: readonly Wire[]) {
    const routeOf = (url: string) => {
      const { host, pathname } = new URL(url, document.baseURI);
      if (host !== location.host) return;
      for (const wire of wires) {
        const route = wire.sockets.find((path) => pathname.endsWith(path));
        if (route) return [wire, route] as const;
      }
    };
    this.Socket = tapConstructor(
      'WebSocket',
      scope.guard((socket) => {
        const found = routeOf(socket.url);
        if (found) this.#adopt(...found, socket);
      }),
      (url) => this.divert && routeOf(url) && this.divert(String(url)),
    );
  }

  get sockets(): TappedSocket[] {
    return [...this.#sockets.values()];
  }

  /** Ends the sockets in a way that dsh takes for an ordinary loss, so that it makes new ones. */
  abandon(): void {
    for (const socket of this.sockets) socket.abandon();
  }

  #adopt(wire: Wire, route: string, raw: WebSocket): void {
    const previous = this.#sockets.get(route);
    // dsh closes a socket before it dials again, so a second one belongs to a plugin.
    if (previous?.isOpen || previous?.isDialing) return;
    const socket = new TappedSocket(raw);
    this.#sockets.set(route, socket);
    this.wire = wire;
    socket.opened.on(() => {
      this.patience.observeDial(socket.dialedAt);
      this.#refresh();
    });
    socket.closed.on(() => this.#refresh());
    if (route === wire.sockets[0]) {
      this.carrier = wire.carry(socket, this);
      this.dialed.emit(this.carrier);
    } else {
      wire.listen?.(socket, this);
    }
    this.#refresh();
  }

  #refresh(): void {
    if (this.wire?.sockets.every((route) => this.#sockets.get(route)?.isOpen)) {
      this.#endOutage?.(true);
      this.#endOutage = undefined;
      this.hasBeenLive = true;
      this.#enter('live');
      return;
    }
    if (!this.#endOutage) {
      const ended = new Promise<true>((resolve) => (this.#endOutage = resolve));
      within(DOWN_AFTER_MS, ended).then((isLive) => isLive || this.#enter('down'));
    }
    if (this.state === 'live') this.#enter('reconnecting');
  }

  #enter(state: LinkState): void {
    if (state === this.state) return;
    this.state = state;
    this.stateChanged.emit(state);
  }
}
