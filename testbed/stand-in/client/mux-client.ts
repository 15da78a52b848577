import { Inbox, onAbort } from '../wire/async.ts';
import { fromWireError, RemoteStreamCarrierError } from '../wire/errors.ts';
import { type ClientFrame, type HostFrame, parseHostFrame } from '../wire/frames.ts';
import { randomId } from './rpc.ts';

const OPEN = 1;
const CLOSING = 2;

const carrierError = (what: string) => new RemoteStreamCarrierError(`api gateway: Remote stream ${what}`);
const send = (socket: WebSocket, frame: ClientFrame) => socket.send(JSON.stringify(frame));

/** Many streams on one socket. It dials when told to, and never by itself. */
export class MuxClient {
  private readonly url: string;
  private readonly streams = new Map<string, Inbox<HostFrame>>();
  private readonly waiting = new Set<PromiseWithResolvers<WebSocket>>();
  private socket?: WebSocket;
  private abandonDial?: (error: Error) => void;
  private dialFailure?: Error;

  constructor(url: string) {
    this.url = url;
  }

  /** Drops the socket or the dial in progress, if there is one, and dials. */
  dial() {
    const { socket } = this;
    const error = carrierError('reconnect requested');
    this.abandonDial?.(error);
    if (socket) this.lose(socket, error);
    socket?.close(4000, 'reconnect requested');
    this.dialFailure = undefined;
    this.watch(new globalThis.WebSocket(this.url));
  }

  async *open(endpoint: string, payload: unknown, signal: AbortSignal) {
    const socket = await this.openSocket(signal);
    signal.throwIfAborted();
    const streamId = randomId();
    const inbox = new Inbox<HostFrame>(signal);
    let ended = false;
    this.streams.set(streamId, inbox);
    try {
      send(socket, { type: 'open', streamId, endpoint, payload });
      for await (const frame of inbox) {
        ended = frame.type !== 'item';
        if (frame.type === 'error') throw fromWireError(frame.error);
        if (frame.type === 'end') return;
        yield frame.value;
      }
    } finally {
      this.streams.delete(streamId);
      if (!ended && socket.readyState === OPEN) send(socket, { type: 'cancel', streamId });
    }
  }

  private async openSocket(signal: AbortSignal) {
    if (this.socket?.readyState === OPEN) return this.socket;
    if (this.dialFailure) throw this.dialFailure;
    const waiter = Promise.withResolvers<WebSocket>();
    this.waiting.add(waiter);
    onAbort(signal, () => waiter.reject(signal.reason));
    return waiter.promise.finally(() => this.waiting.delete(waiter));
  }

  // As in dsh: `addEventListener` for all four events, and no look at `isTrusted` or the close code.
  private watch(socket: WebSocket) {
    const listening = new AbortController();
    const listen = <Type extends keyof WebSocketEventMap>(
      type: Type,
      listener: (event: WebSocketEventMap[Type]) => void,
    ) => {
      socket.addEventListener(type, listener);
      onAbort(listening.signal, () => socket.removeEventListener(type, listener));
    };
    const fail = (error: Error) => {
      listening.abort();
      if (this.abandonDial !== abandon) return this.lose(socket, error);
      this.abandonDial = undefined;
      this.dialFailure = error;
      for (const waiter of this.waiting) waiter.reject(error);
    };
    const abandon = (error: Error) => {
      fail(error);
      if (socket.readyState < CLOSING) socket.close();
    };
    this.abandonDial = abandon;
    listen('open', () => {
      this.abandonDial = undefined;
      this.socket = socket;
      for (const waiter of this.waiting) waiter.resolve(socket);
    });
    listen('error', () => abandon(carrierError('WebSocket failed')));
    listen('message', ({ data }) => this.receive(socket, data));
    listen('close', () => fail(carrierError('WebSocket closed')));
  }

  private receive(socket: WebSocket, data: string) {
    if (socket !== this.socket) return;
    try {
      const frame = parseHostFrame(data);
      this.streams.get(frame.streamId)?.push(frame);
    } catch {
      this.lose(socket, carrierError('frame is invalid'));
      socket.close(4002, 'invalid Remote stream frame');
    }
  }

  private lose(socket: WebSocket, error: Error) {
    if (socket !== this.socket) return;
    this.socket = undefined;
    for (const inbox of this.streams.values()) inbox.fail(error);
  }
}
