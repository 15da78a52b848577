import { aborted, sleep } from '../wire/async.ts';
import { RemoteError } from '../wire/errors.ts';
import { addressedId, type HistoryRequest } from './history.ts';

export interface FaultScope {
  /** How many times the fault strikes: once by default, or `Infinity` until it is cleared. */
  times?: number;
  /** Strikes this session only. */
  sessionId?: string;
}

export interface Fault {
  hits: number;
  clear(): void;
}

type Kind = 'stall' | 'delay' | 'fail' | 'null-record' | 'null-event' | 'withhold' | 'list';
type Armed = Fault & FaultScope & { kind: Kind; ms?: number; code?: string };

/** What a test can make go wrong. Faults act after the schema checks, so they are no violations. */
export class Faults {
  private readonly armed = new Set<Armed>();

  /** D4: a `session/follow` never yields. */
  stallFollow = (scope?: FaultScope) => this.arm('stall', scope);
  /** A healthy but slow `session/follow`. */
  delayFollow = (ms: number, scope?: FaultScope) => this.arm('delay', scope, { ms });
  /** A `session/follow` answers with an error frame. */
  failFollow = (code: string, scope?: FaultScope) => this.arm('fail', scope, { code });
  /** D2: a snapshot's records are `[null]`. */
  nullRecord = (scope?: FaultScope) => this.arm('null-record', scope);
  /** A dead view: the next live frame has `event: null`. */
  nullEvent = (scope?: FaultScope) => this.arm('null-event', scope);
  /** D7, D8: the next follow stream with a live event to send falls silent for good, on a healthy socket. */
  withholdEvents = (scope?: FaultScope) => this.arm('withhold', scope);
  /** D9: `session/list` answers `{items: null}`, which makes dsh's client throw. */
  breakList = (scope?: Pick<FaultScope, 'times'>) => this.arm('list', scope);

  clear() {
    this.armed.clear();
  }

  onResult(endpoint: string, value: unknown) {
    return endpoint === 'session/list' && this.strike('list') ? { items: null } : value;
  }

  async *onFollow(frames: AsyncIterable<unknown>, payload: unknown, signal: AbortSignal) {
    const address = (payload as { args?: { request?: HistoryRequest } } | null)?.args?.request?.address;
    const strike = (kind: Kind) => this.strike(kind, address && addressedId(address));
    if (strike('stall')) return await aborted(signal);
    const ms = strike('delay')?.ms;
    if (ms) await sleep(ms, signal);
    signal.throwIfAborted();
    const code = strike('fail')?.code;
    if (code) throw new RemoteError(code, 'The stand-in was told to refuse this history');
    for await (const frame of frames as AsyncIterable<{ type: string }>) {
      if (frame.type === 'snapshot') yield strike('null-record') ? { ...frame, records: [null] } : frame;
      else if (strike('withhold')) return await aborted(signal);
      else yield strike('null-event') ? { ...frame, event: null } : frame;
    }
  }

  private arm(kind: Kind, scope?: FaultScope, how?: Pick<Armed, 'ms' | 'code'>): Fault {
    const fault: Armed = { kind, ...scope, ...how, hits: 0, clear: () => void this.armed.delete(fault) };
    this.armed.add(fault);
    return fault;
  }

  private strike(kind: Kind, sessionId?: string) {
    const fault = [...this.armed].find(
      (armed) =>
        armed.kind === kind &&
        armed.hits < (armed.times ?? 1) &&
        (armed.sessionId ?? sessionId) === sessionId,
    );
    if (fault) fault.hits++;
    return fault;
  }
}
