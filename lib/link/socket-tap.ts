import { Emitter } from '../util/emitter.ts';
import { warn } from '../util/warn.ts';

/** The close code of a socket that we gave up on. */
export const ABANDONED = 4900;

/** One of dsh's sockets. Our listeners are added as it is made, so they run before dsh's. */
export class TappedSocket {
  readonly opened = new Emitter();
  readonly closed = new Emitter<[code: number]>();
  readonly dialedAt = Date.now();
  heardAt = this.dialedAt;
  /** The time of the oldest question to the host that no frame has followed. */
  askedAt: number | undefined;
  /** No emitter, since it runs for each delta of a reply. Stopping the event keeps the frame from dsh. */
  reader: ((text: string, event: Event) => void) | undefined;
  readonly raw: WebSocket;
  #closed = false;
  #injected: Event | undefined;
  #nextFrame: Promise<true> | undefined;
  #onFrame: ((heard: true) => void) | undefined;

  constructor(raw: WebSocket) {
    this.raw = raw;
    this.#tap('open', () => {
      this.heardAt = Date.now();
      this.opened.emit();
    });
    this.#tap('message', (event) => {
      this.heardAt = Date.now();
      this.#onFrame?.(true);
      this.askedAt = this.#nextFrame = this.#onFrame = undefined;
      const text: unknown = event.data;
      try {
        if (typeof text === 'string') this.reader?.(text, event);
      } catch (error) {
        warn(error);
      }
    });
    this.#tap('error', () => {});
    this.#tap('close', (event) => this.#end(event.code));
  }

  get isOpen(): boolean {
    return !this.#closed && this.raw.readyState === WebSocket.OPEN;
  }

  get isDialing(): boolean {
    return !this.#closed && this.raw.readyState === WebSocket.CONNECTING;
  }

  nextFrame(): Promise<true> {
    this.#nextFrame ??= new Promise((resolve) => (this.#onFrame = resolve));
    return this.#nextFrame;
  }

  /** Hands dsh a frame as if the host had sent it. */
  deliver(text: string): void {
    this.#inject(new MessageEvent('message', { data: text }));
  }

  /** Tells dsh at once that the socket closed. A browser waits up to a minute for a dead peer to agree. */
  abandon(): void {
    if (this.#closed) return;
    this.raw.close(ABANDONED);
    this.#end(ABANDONED);
    this.#inject(new CloseEvent('close', { code: ABANDONED }));
  }

  #end(code: number): void {
    this.#closed = true;
    this.closed.emit(code);
  }

  #inject(event: Event): void {
    this.#injected = event;
    this.raw.dispatchEvent(event);
    this.#injected = undefined;
  }

  #tap<Type extends keyof WebSocketEventMap>(type: Type, listener: (event: WebSocketEventMap[Type]) => void) {
    this.raw.addEventListener(type, (event) => {
      if (event === this.#injected) return;
      // The browser's own events still follow `abandon`, and dsh must not see the socket end twice.
      if (this.#closed) event.stopImmediatePropagation();
      else listener(event);
    });
  }
}
