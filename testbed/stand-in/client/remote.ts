import { fromWireError, toRemoteError } from '../wire/errors.ts';
import type { StreamOpener } from '../wire/frames.ts';
import type { Connection } from './connection.ts';
import { ForwardedEvents } from './forwarded-events.ts';
import { MuxClient } from './mux-client.ts';
import { RemoteStream, type RemoteStreamOptions } from './remote-stream.ts';

interface RemoteOptions {
  muxUrl: string;
  connected(): void;
  agentScope(agentId: string): unknown;
}

/** Dials the host, and returns dsh's `remote` service with the methods that the session client calls. */
export function startRemote(connection: Connection, { muxUrl, connected, agentScope }: RemoteOptions) {
  const mux = new MuxClient(muxUrl);
  const open: StreamOpener = (endpoint, payload, signal) => mux.open(endpoint, payload, signal);
  const events = new ForwardedEvents(open, agentScope);

  async function call(endpoint: string, args: object, signal?: AbortSignal) {
    try {
      const result = await connection.rpc.call('/api', endpoint, { args }, signal);
      return result.ok ? result : { ok: false, error: fromWireError(result.error) };
    } catch (error) {
      return { ok: false, error: toRemoteError(error) };
    }
  }
  const sessionCall = (method: string) => (request: object, signal?: AbortSignal) =>
    call(`session/${method}`, { request }, signal);

  mux.dial();
  const { stop } = connection.start({ run: events.run, replaceSocket: () => mux.dial(), connected });
  const remote = {
    $on: events.on,
    $stream: <Item>(options: RemoteStreamOptions<Item>) => new RemoteStream(connection, options),
    get $host() {
      return { home: connection.generation.getSnapshot()?.host.home };
    },
    commands: {},
    subagents: { list: (parentSessionId: string) => call('subagents/list', { parentSessionId }) },
    session: {
      list: (_request: object) => call('session/list', { _request }),
      page: sessionCall('page'),
      create: sessionCall('create'),
      rename: sessionCall('rename'),
      fork: sessionCall('fork'),
      prompt: sessionCall('prompt'),
      cancel: sessionCall('cancel'),
      follow: (request: object, signal: AbortSignal) => open('session/follow', { args: { request } }, signal),
      control: (signal: AbortSignal) => open('session/control', { args: {} }, signal),
    },
  };
  return { remote, stop };
}

export type Remote = ReturnType<typeof startRemote>['remote'];
