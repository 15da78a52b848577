import type { Link } from '../../link/link.ts';
import type { TappedSocket } from '../../link/socket-tap.ts';
import type { Carrier } from '../../link/wire.ts';
import { within } from '../../util/async.ts';
import { Emitter } from '../../util/emitter.ts';
import { Scope } from '../../util/scope.ts';
import { Capabilities, PROBE_ARGUMENTS } from '../capabilities.ts';
import type { Cause } from '../client.ts';
import { readInBatches } from '../deltas.ts';
import {
  cancelFrame,
  EVENTS_ENDPOINT,
  errorFrame,
  HISTORY_ENDPOINT,
  openFrame,
  readdress,
  readHead,
  readSeq,
} from './frames.ts';
import { LARGE_FRAME_MS, Liveness } from './liveness.ts';
import { addressOf, hasEvent } from './log-end.ts';
import { reporter } from './reporter.ts';

const OWN_PREFIX = 'lifeline-';

/** One of dsh's streams. */
export interface Stream {
  readonly id: string;
  readonly endpoint: string;
  readonly payload: unknown;
  readonly openedAt: number;
  /** Set it while the stream is `opening` to answer dsh with this error, and not ask the host. */
  refusal?: Cause;
  /** On a history stream, the newest event so far. */
  lastSeq?: number;
  /** Whether its first frame has come. */
  answered: boolean;
  /** The streams on the wire that may serve it: its own id, and any twin. One is left once it is answered. */
  readonly sources: Set<string>;
}

/** Rides dsh's multiplexed socket: knows dsh's streams, and adds our own under ids that dsh never sees. */
export class Mux implements Carrier {
  readonly socket: TappedSocket;
  /** dsh is about to open this stream. */
  readonly opening = new Emitter<[Stream]>();
  readonly answered = new Emitter<[Stream, by: 'original' | 'twin']>();
  readonly liveness: Liveness;
  /** dsh's live streams, by dsh's id. */
  readonly streams = new Map<string, Stream>();
  readonly capabilities = new Capabilities(
    'current',
    (endpoint) =>
      new Promise((resolve) =>
        this.open(endpoint, PROBE_ARGUMENTS, (frame) => resolve(JSON.parse(frame).error?.code)),
      ),
  );
  readonly #report: ReturnType<typeof reporter>;
  readonly #catchUp: () => void;
  readonly #send: (frame: string) => void;
  readonly #bySource = new Map<string, Stream>();
  readonly #own = new Map<string, (frame: string) => void>();
  readonly #idPrefix = `${OWN_PREFIX}${Math.random().toString(36).slice(2)}-`;
  #ids = 0;
  #hasListened = false;

  constructor(socket: TappedSocket, link: Link) {
    this.socket = socket;
    // The host refuses an endpoint that does not exist, which proves the round trip.
    this.liveness = new Liveness(socket, link, (onAnswer) => this.open('lifeline/probe', {}, onAnswer));
    this.#report = reporter(link.reported);
    const send = socket.raw.send.bind(socket.raw);
    this.#send = (frame) => socket.isOpen && send(frame);
    // A frame of ours has to be kept from dsh as it comes.
    this.#catchUp = readInBatches(socket, this.#receive.bind(this), (text) => text.includes(OWN_PREFIX));
    new Scope().wrap(socket.raw, 'send', (proceed, [data]) => {
      if (typeof data !== 'string' || this.#outgoing(data)) proceed();
    });
  }

  /** Opens a stream of our own. Returns a function that cancels it. */
  open(endpoint: string, args: object, onFrame: (frame: string) => void): () => void {
    const id = this.#newId();
    this.#own.set(id, onFrame);
    if (endpoint === HISTORY_ENDPOINT && 'request' in args) this.liveness.awaitHistory(id);
    this.#send(openFrame(id, endpoint, { args }));
    return () => this.#own.delete(id) && this.#cancel(id);
  }

  lastSeq(sessionId: string): number | undefined {
    this.#catchUp();
    return this.#historyOf(sessionId)?.lastSeq;
  }

  async hostHasMore(sessionId: string, seq: number): Promise<boolean> {
    const address = addressOf(this.#historyOf(sessionId)?.payload);
    // An event behind a large frame is late, not lost.
    await within(LARGE_FRAME_MS, this.liveness.probe());
    const form = await this.capabilities.findForm('readHistory');
    return !!form && !!address && hasEvent(form, address, seq + 1);
  }

  async check(): ReturnType<Carrier['check']> {
    // Offline, dsh stops listening but keeps its socket, although a host on this machine is still there.
    const isListening = [...this.streams.values()].some(({ endpoint }) => endpoint === EVENTS_ENDPOINT);
    if (this.#hasListened && !isListening) return 'dead';
    return (await this.liveness.isAlive()) ? 'alive' : 'dead';
  }

  /** Asks the host for `stream` again, in place of any earlier twin. dsh gets whichever answers first. */
  twin(stream: Stream): void {
    this.#dropSources(stream, stream.id);
    const id = this.#newId();
    this.#addSource(stream, id);
    this.#send(openFrame(id, stream.endpoint, stream.payload));
  }

  /** Ends one of dsh's streams with an error, as the host could have. */
  fail(stream: Stream, cause: Cause): void {
    this.#dropSources(stream);
    this.streams.delete(stream.id);
    this.socket.deliver(errorFrame(stream.id, cause));
  }

  isWaiting(stream: Stream): boolean {
    return !stream.answered && this.socket.isOpen && this.streams.has(stream.id);
  }

  #historyOf(sessionId: string): Stream | undefined {
    return [...this.streams.values()].find(({ endpoint, payload }) => {
      const address = endpoint === HISTORY_ENDPOINT ? addressOf(payload) : undefined;
      return (address?.sessionId ?? address?.childSessionId) === sessionId;
    });
  }

  /** Returns whether dsh's frame should go out as it is. */
  #outgoing(text: string): boolean {
    const head = readHead(text);
    if (head?.type === 'open') {
      const { streamId: id, endpoint, payload } = JSON.parse(text);
      const stream: Stream = {
        id,
        endpoint,
        payload,
        openedAt: Date.now(),
        answered: false,
        sources: new Set(),
      };
      this.opening.emit(stream);
      const { refusal } = stream;
      if (refusal) {
        queueMicrotask(() => this.fail(stream, refusal));
        return false;
      }
      this.streams.set(id, stream);
      this.#hasListened ||= endpoint === EVENTS_ENDPOINT;
      this.#addSource(stream, id);
    }
    const cancelled = head?.type === 'cancel' && this.streams.get(head.streamId);
    if (!cancelled) return true;
    this.#catchUp();
    this.streams.delete(cancelled.id);
    this.#dropSources(cancelled);
    return false;
  }

  #receive(text: string, isDelta: boolean, event?: Event): void {
    const head = readHead(text);
    if (!head) return;
    const { streamId: source } = head;
    const isOurs = source.startsWith(OWN_PREFIX);
    const isLast = head.type !== 'item';
    if (isOurs) event?.stopImmediatePropagation();
    this.liveness.heardFrom(source);

    const stream = this.#bySource.get(source);
    if (!stream) {
      const onFrame = this.#own.get(source);
      if (isLast) this.#own.delete(source);
      onFrame?.(text);
      return;
    }
    if (!stream.answered) {
      stream.answered = true;
      this.#dropSources(stream, source);
      this.answered.emit(stream, isOurs ? 'twin' : 'original');
    }
    if (isLast) {
      this.#bySource.delete(source);
      this.streams.delete(stream.id);
    }
    if (stream.endpoint === HISTORY_ENDPOINT) stream.lastSeq = readSeq(text) ?? stream.lastSeq;
    this.#report(stream, text, isDelta);
    if (isOurs) this.socket.deliver(readdress(text, source, stream.id));
  }

  #addSource(stream: Stream, source: string): void {
    stream.sources.add(source);
    this.#bySource.set(source, stream);
    if (stream.endpoint === HISTORY_ENDPOINT) this.liveness.awaitHistory(source);
  }

  #dropSources(stream: Stream, keep?: string): void {
    for (const source of stream.sources) {
      if (source === keep) continue;
      stream.sources.delete(source);
      this.#bySource.delete(source);
      this.#cancel(source);
    }
  }

  #cancel(source: string): void {
    this.#send(cancelFrame(source));
    this.liveness.cancelled(source);
  }

  #newId(): string {
    return `${this.#idPrefix}${++this.#ids}`;
  }
}

/** Calls `use` with the present socket's mux, and with each later one. */
export function onEachMux(scope: Scope, link: Link, use: (mux: Mux) => void): void {
  const offer = (carrier: Carrier | undefined) => carrier instanceof Mux && use(carrier);
  offer(link.carrier);
  scope.on(link.dialed, offer);
}
