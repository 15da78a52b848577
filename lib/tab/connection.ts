import { effect, type ReadonlySignal } from '@preact/signals';
import { hostFor } from '../dsh/dialects.ts';
import type { Host } from '../dsh/host.ts';
import { resultOf } from '../dsh/http.ts';
import { parseReply } from '../dsh/large-json.ts';
import type { OperationName } from '../dsh/operations.ts';
import { SessionList, type SessionRow } from '../dsh/schemas.ts';
import type { HubClient } from '../hub/client.ts';
import type { WireName } from '../link/wire.ts';
import { throttled } from '../util/async.ts';
import { Emitter } from '../util/emitter.ts';
import { trackCapabilities } from './capabilities.ts';
import type { PagePort } from './page-port.ts';
import { SessionDirectory } from './sessions.ts';

const RELIST_MS = 5000;

/** What a feature of the tab works with. It lasts while the master switch is on. */
export interface HostConnection {
  host: Host;
  /** dsh may sit under a path prefix. */
  baseUrl: string;
  sessions: SessionDirectory;
  unavailableOperations: ReadonlySignal<OperationName[]>;
  page: PagePort;
  hub: HubClient;
  /** The link is live, for the first time or again, and `sessions` is fresh. Notices may have been missed. */
  caughtUp: Emitter;
  signal: AbortSignal;
}

/** Rejects if dsh has no listing to lend, or a bad one. */
async function borrowedSessions(page: PagePort): Promise<SessionRow[]> {
  return resultOf(await parseReply(await page.borrowListing()), SessionList).items;
}

export function connectHost(
  wire: WireName,
  page: PagePort,
  hub: HubClient,
  signal: AbortSignal,
): HostConnection {
  const baseUrl = document.baseURI;
  const host = hostFor(wire, baseUrl, (command) => page.send(command));
  const listSessions = () => borrowedSessions(page).catch(host.listSessions);
  const sessions = new SessionDirectory({ notices: host.notices, listSessions }, signal);
  const caughtUp = new Emitter();
  page.frames.on((frame) => host.accept(frame), signal);
  const unavailableOperations = trackCapabilities(host, page, sessions, signal);

  const catchUp = () => {
    if (signal.aborted || !page.isLive.peek()) return;
    sessions.refresh().then(
      () => caughtUp.emit(),
      () => setTimeout(catchUp, RELIST_MS),
    );
  };
  page.overflowed.on(throttled(RELIST_MS, catchUp), signal);
  const stop = effect(() => void (page.isLive.value && catchUp()));
  signal.addEventListener('abort', stop);
  return { host, baseUrl, sessions, unavailableOperations, page, hub, caughtUp, signal };
}
