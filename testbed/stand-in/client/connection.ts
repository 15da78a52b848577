import { aborted, sleep } from '../wire/async.ts';
import { observable } from './observable.ts';
import { rpc } from './rpc.ts';

const HANDSHAKE_LIMIT_MS = 15_000;

interface HostFacts {
  home: string;
}

export interface Carrier {
  /** Runs one generation: calls `ready` once it is up, and settles when it is lost. */
  run(signal: AbortSignal, ready: (host: HostFacts) => void): Promise<void>;
  replaceSocket(): void;
  connected(): void;
}

function backoff(attempt: number) {
  const cap = Math.min(10_000, 500 * 2 ** (attempt - 1));
  return (cap / 2) * (1 + Math.random());
}

/** dsh's `connection` service. It has no timer on a socket that is up, so it never notices a dead one. */
export class Connection {
  readonly state = observable<'connecting' | 'connected' | 'disconnected' | undefined>(undefined);
  readonly generation = observable<{ id: number; host: HostFacts } | undefined>(undefined);
  readonly rpc = rpc;
  private phase = new AbortController();
  private attempt = 0;
  private generations = 0;
  private online = true;
  private dialAtOnce = false;
  private stopped = false;

  start(carrier: Carrier) {
    void this.loop(carrier);
    return {
      stop: () => {
        this.stopped = true;
        this.phase.abort();
      },
    };
  }

  reconnect() {
    this.dialAtOnce = true;
    this.interrupt('connecting');
  }

  setOnline(online: boolean) {
    if (online === this.online) return;
    this.online = online;
    this.dialAtOnce = false;
    this.interrupt(online ? 'connecting' : 'disconnected');
  }

  private interrupt(state: 'connecting' | 'disconnected') {
    this.attempt = 0;
    this.down(state);
    this.phase.abort();
  }

  private down(state: 'connecting' | 'disconnected') {
    this.generation.set(undefined);
    this.state.set(state);
  }

  private async loop(carrier: Carrier) {
    for (let retrying = false; !this.stopped; retrying = true) {
      const phase = new AbortController();
      this.phase = phase;
      if (!this.online && !this.dialAtOnce) {
        this.down('disconnected');
        await aborted(phase.signal);
        continue;
      }
      if (retrying) {
        this.down('connecting');
        if (!this.dialAtOnce) await sleep(backoff(++this.attempt), phase.signal);
        if (phase.signal.aborted) continue;
        this.dialAtOnce = false;
        console.warn(`[connection] connection lost, retry #${Math.max(1, this.attempt)}`);
        carrier.replaceSocket();
      }
      await this.runGeneration(carrier, phase);
    }
  }

  private async runGeneration(carrier: Carrier, phase: AbortController) {
    const handshake = setTimeout(() => phase.abort(), HANDSHAKE_LIMIT_MS);
    const ready = (host: HostFacts) => {
      clearTimeout(handshake);
      this.attempt = 0;
      this.generation.set({ id: ++this.generations, host });
      this.state.set('connected');
      carrier.connected();
    };
    await Promise.allSettled([carrier.run(phase.signal, ready)]);
    clearTimeout(handshake);
    phase.abort();
  }
}
