import { randomUUID } from 'node:crypto';
import type { TestHost } from '../host.ts';
import { startProvider } from '../provider/server.ts';
import { type BackendOptions, createBackend, type Received } from './host/backend.ts';
import type { Faults } from './host/faults.ts';
import { type HistorySize, seedHistory } from './host/seed-history.ts';
import { Access } from './web/access.ts';
import { pageFiles } from './web/bundles.ts';
import { startServer } from './web/server.ts';
import { createSite, type RewriteBundle } from './web/site.ts';

export { SESSION_CONTROLLER_ID } from './web/bundles.ts';

export interface StandInOptions extends BackendOptions {
  /** dsh's `websocketHeartbeatIntervalMs`, 2000 by default. */
  heartbeatMs?: number;
  /** Names that pass the trust fence besides loopback. */
  trustedHosts?: string[];
  rewriteBundle?: RewriteBundle;
}

export interface StandIn extends TestHost {
  faults: Faults;
  /** Every frame, call and result that broke dsh's rules or schemas. */
  violations: string[];
  /** What came over the network, in order. A test's own calls through this object are left out. */
  received: Received[];
  /** The id of each cold session that something woke, in order. */
  wakes: string[];
  /** The calls and opens of one endpoint among `received`. */
  requests(endpoint: string): Received[];
  seedHistory(sessionId: string, size: HistorySize): void;
  /** Cuts every mux socket, as the heartbeat would. */
  dropSockets(): void;
}

/** A host that speaks dsh's current wire and serves dsh's real session client. */
export async function startStandIn(options: StandInOptions = {}): Promise<StandIn> {
  const { heartbeatMs = 2000, trustedHosts = [], rewriteBundle } = options;
  const site = createSite(await pageFiles(), rewriteBundle);
  const provider = await startProvider();
  const backend = await createBackend(provider.url, options);
  const { store, gateway, faults, received } = backend;
  const parts = { backend, site, access: new Access(trustedHosts), heartbeatMs };
  let server = await startServer(parts);

  async function call<Result>(method: string, args: object) {
    if (!server.listening) throw new Error('The stand-in host is stopped');
    return structuredClone(await gateway.call(method, { args })) as Result;
  }
  const command = (method: string, request: object) =>
    call<{ sessionId: string }>(`session/${method}`, { request });

  async function stop() {
    await server.close();
    for (const { run } of store.all()) run?.stop.abort({ kind: 'disposed' });
    await Promise.all(store.all().map(({ run }) => run?.done));
    for (const session of store.all()) session.awake = false;
  }

  return {
    wire: 'current',
    port: server.port,
    get entryPath() {
      return `/?token=${server.token}`;
    },
    provider,
    faults,
    received,
    violations: gateway.violations,
    wakes: store.wakes,
    call,
    stop,
    requests: (endpoint) =>
      received.filter((entry) => entry.endpoint === endpoint && entry.type !== 'cancel'),
    seedHistory: (sessionId, size) => seedHistory(store.get(sessionId), size),
    dropSockets: () => server.dropSockets(),
    idle: async (sessionId) => store.get(sessionId).run?.done,
    events: async (sessionId) => structuredClone(store.get(sessionId).events),
    readOutput: async (sessionId, eventCount) =>
      JSON.stringify(store.get(sessionId).events.slice(eventCount)),
    fork: async (sessionId) => (await command('fork', { sessionId })).sessionId,
    async createSession(title) {
      const { sessionId } = await command('create', {});
      if (title) await command('rename', { sessionId, title });
      return sessionId;
    },
    async prompt(sessionId, text) {
      const content = [{ type: 'text', text }];
      await command('prompt', { requestId: randomUUID(), sessionId, mode: 'queue', content });
    },
    async cancel(sessionId) {
      await command('cancel', { sessionId });
    },
    async start() {
      server = await startServer(parts, server.port);
    },
    async close() {
      await stop();
      await provider.close();
    },
  };
}
