import type { Scope } from '../util/scope.ts';
import type { Link } from './link.ts';

/** In case only HTTP is refused. By then a browser has forgotten the last failure. */
const PASS_EVERY_MS = 90_000;

/** To its maker, a socket that the host refused. */
class UnsentDial extends EventTarget {
  readonly url: string;
  readyState: number = WebSocket.CONNECTING;
  onclose?: (event: Event) => void;

  constructor(url: string) {
    super();
    this.url = url;
    setTimeout(() => {
      this.readyState = WebSocket.CLOSED;
      this.addEventListener('close', (event) => this.onclose?.(event));
      this.dispatchEvent(new CloseEvent('close', { code: 1006 }));
    });
  }

  send(): void {}
  close(): void {}
}

/**
 * A browser makes a dial wait longer for each one that failed, Firefox up to a minute, and so keeps a page from a
 * host that is back. So while the host refuses HTTP, no dial goes out, and a request asks in its place.
 * Returns a function that lets the next dial through.
 */
export function gateDials(
  scope: Scope,
  link: Link,
  isRefusing: () => Promise<boolean>,
  redial: () => void,
): () => void {
  let passedAt = 0;
  const open = () => {
    link.divert = undefined;
  };
  const hold = (url: string) =>
    Date.now() - passedAt < PASS_EVERY_MS ? (new UnsentDial(url) as unknown as WebSocket) : undefined;
  scope.onEnd(open);
  scope.on(link.stateChanged, (state) => state === 'live' && open());
  scope.on(link.dialed, ({ socket }) => {
    const isHeld = socket.raw instanceof UnsentDial;
    const ask = scope.guard(async () => {
      if (!isHeld) passedAt = Date.now();
      const refuses = await isRefusing();
      if (link.state === 'live' || scope.signal.aborted) return;
      link.divert = refuses ? hold : undefined;
      if (isHeld && !refuses && link.carrier?.socket === socket) redial();
    });
    const dialing = new AbortController();
    socket.opened.on(() => dialing.abort());
    socket.closed.on(ask, dialing.signal);
  });
  return open;
}
