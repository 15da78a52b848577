import { anySignal } from 'any-signal';
import { within } from '../util/async.ts';
import type { Scope } from '../util/scope.ts';
import type { Link } from './link.ts';

/** Browsers keep six HTTP/1.1 connections to an origin. */
const POOL_SIZE = 6;
const BAD_GATEWAY = 502;

/**
 * What kills a socket in silence also kills the browser's idle HTTP connections, and a call that is given
 * one of those hangs. Aborting a request is the only way for a page to make the browser drop its connection.
 */
export class HttpPool {
  readonly #link: Link;
  readonly #fetch = fetch.bind(globalThis);
  /** Pings and reads that still wait for their response to begin. An aborted read is sent again. */
  readonly #waiting = new Set<AbortController>();
  #clean: Promise<unknown> | undefined;

  constructor(scope: Scope, link: Link, onPrompt: () => void) {
    this.#link = link;
    scope.wrap(globalThis, 'fetch', (proceed, [input, init]) => {
      const path = this.#apiPath(input, init);
      if (!path) return proceed();
      if (link.wire?.promptCalls.test(path)) {
        onPrompt();
        // A prompt cannot be sent twice, so its connection is tried first.
        this.#hold(this.ping().then((answered) => answered || this.#dropDead()));
      }
      const send = link.wire?.readCalls.test(path)
        ? () => this.#read((signal) => proceed([input, { ...init, signal }]), init?.signal)
        : () => proceed();
      return this.#clean ? this.#clean.then(send) : send();
    });
  }

  /** Whether a tiny request gets any answer in time. */
  async ping(): Promise<boolean> {
    return (await this.#head().catch(() => undefined)) !== undefined;
  }

  /** Whether it is turned away, by the network or by a gateway with no host behind it. Silence is no refusal. */
  isRefused(): Promise<boolean> {
    return this.#head().then(
      (response) => (response?.status ?? 0) >= BAD_GATEWAY,
      (error) => error.name === 'TypeError',
    );
  }

  async #head(): Promise<Response | undefined> {
    const request = new AbortController();
    this.#waiting.add(request);
    const sent = this.#fetch(document.baseURI, {
      method: 'HEAD',
      cache: 'no-store',
      redirect: 'manual',
      signal: request.signal,
    });
    const response = await within(this.#link.patience.ms, sent).finally(() => this.#waiting.delete(request));
    if (!response) request.abort();
    return response;
  }

  /** Rids the pool of dead connections. dsh's calls wait meanwhile, and its hanging reads start again. */
  flush(): void {
    for (const request of this.#waiting) request.abort();
    this.#hold(this.#dropDead());
  }

  #dropDead(): Promise<unknown> {
    return Promise.all(Array.from({ length: POOL_SIZE }, () => this.ping()));
  }

  #hold(until: Promise<unknown>): void {
    const clean = Promise.all([this.#clean, until]).then(() => {
      if (this.#clean === clean) this.#clean = undefined;
    });
    this.#clean = clean;
  }

  async #read(
    send: (signal: AbortSignal) => Promise<Response>,
    caller?: AbortSignal | null,
  ): Promise<Response> {
    for (;;) {
      const attempt = new AbortController();
      this.#waiting.add(attempt);
      try {
        return await send(anySignal([caller ?? undefined, attempt.signal]));
      } catch (error) {
        if (!attempt.signal.aborted || caller?.aborted) throw error;
      } finally {
        this.#waiting.delete(attempt);
      }
      await this.#clean;
    }
  }

  /** The path of a call made the way dsh makes them. Every other fetch is left alone. */
  #apiPath(input: RequestInfo | URL, init?: RequestInit): string | undefined {
    if (input instanceof Request || init?.method !== 'POST' || typeof init.body !== 'string') return;
    if (!String(input).includes('api/')) return;
    const url = new URL(input, document.baseURI);
    return url.origin === location.origin ? url.pathname : undefined;
  }
}
