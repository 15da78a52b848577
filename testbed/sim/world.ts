import { install } from '@sinonjs/fake-timers';
import type { PageStatus } from '../../lib/messages/page-status.ts';
import { seededRandom } from '../link.ts';
import { createBackend } from '../stand-in/host/backend.ts';
import { simulatedFetch } from './fetch.ts';
import { type LinkShape, Network } from './network.ts';
import { SCRIPTS } from './scripts.ts';
import { ORIGIN, SimulatedTab } from './tab.ts';
import { type Serve, simulatedWebSocket } from './web-socket.ts';

export interface WorldOptions extends LinkShape {
  lifeline: boolean;
  seed?: number;
  heartbeatMs?: number;
}

export interface SimulatedHost {
  serve: Serve;
  call(method: string, payload: unknown): Promise<unknown>;
}

/** A tab, a network and a host in virtual time. It takes over the process's timers until it is closed. */
export async function createWorld(
  wire: 'current' | 'legacy',
  { lifeline, seed = 1, heartbeatMs = 2000, ...shape }: WorldOptions,
  hostOn: (network: Network) => SimulatedHost,
) {
  const backend = await createBackend('', { checkResults: false });
  const clock = install({
    now: 1.8e12,
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date'],
  });
  const network = new Network(backend, shape, seed, heartbeatMs);
  const host = hostOn(network);
  const tab = new SimulatedTab(
    {
      WebSocket: simulatedWebSocket(network, host.serve, wire === 'current'),
      fetch: simulatedFetch(network, ORIGIN, host.call),
    },
    seededRandom(seed + 0x9e3779b9),
  );
  for (const script of [
    SCRIPTS.head,
    ...(lifeline ? [SCRIPTS.lifeline] : []),
    ...SCRIPTS[wire],
    SCRIPTS.shell,
  ]) {
    tab.run(script);
  }
  await clock.tickAsync(0);

  const command = (body: object) =>
    tab.window.dispatchEvent(new CustomEvent('dsh-lifeline:command', { detail: JSON.stringify(body) }));
  let status: PageStatus;
  tab.window.addEventListener('dsh-lifeline:status', (event) => {
    status = JSON.parse((event as CustomEvent).detail);
  });

  return {
    backend,
    network,
    tab,
    command,
    service: <Service>(name: string) => (tab.window.root as { get(name: string): Service }).get(name),
    pass: (ms: number) => clock.tickAsync(ms),

    status() {
      command({ type: 'report' });
      return status;
    },

    /** The virtual time until `isDone`, or `Infinity` if that is over `limitMs`. */
    async timeUntil(isDone: () => boolean, limitMs = 90_000): Promise<number> {
      const start = Date.now();
      while (!isDone()) {
        if (Date.now() - start > limitMs) return Infinity;
        await clock.nextAsync();
        await clock.tickAsync(0);
      }
      return Date.now() - start;
    },

    close: () => void clock.uninstall(),
  };
}
