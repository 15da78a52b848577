import type { Core } from './core.ts';
import { createEndpoints } from './endpoints.ts';
import { EventHub } from './event-hub.ts';
import { Faults } from './faults.ts';
import { Gateway } from './gateway.ts';
import { loadSchemas } from './schemas.ts';
import { SessionStore } from './session-store.ts';
import { Settings } from './settings.ts';

export interface BackendOptions {
  /** Waits 5 to 20 ms between retries, so a longer Retry-After ends them. */
  fastRetries?: boolean;
  /** False skips the schema check of results, whose time a benchmark should not count. */
  checkResults?: boolean;
}

/** An HTTP call, or a stream's opening or cancelling, as it reached the host. */
export interface Received {
  type: 'call' | 'open' | 'cancel';
  time: number;
  endpoint: string;
  payload?: unknown;
  streamId?: string;
  /** The same number for all frames of one socket. */
  socket?: number;
}

export interface Backend extends Core {
  gateway: Gateway;
  faults: Faults;
  received: Received[];
}

/** The whole host but its network side. */
export async function createBackend(providerUrl: string, options: BackendOptions = {}): Promise<Backend> {
  const { fastRetries = false, checkResults = true } = options;
  const hub = new EventHub();
  const store = new SessionStore(hub);
  const core = { providerUrl, hub, store, settings: new Settings(hub, fastRetries) };
  const schemas = await loadSchemas();
  if (!checkResults) schemas.resultFault = () => undefined;
  return {
    ...core,
    gateway: new Gateway(createEndpoints(core), schemas),
    faults: new Faults(),
    received: [],
  };
}
