import { effect, type ReadonlySignal, signal } from '@preact/signals';
import type { Host } from '../dsh/host.ts';
import type { OperationName } from '../dsh/operations.ts';
import { isTurnStart } from '../dsh/requests/turn.ts';
import { sleep } from '../util/async.ts';
import type { PagePort } from './page-port.ts';
import type { SessionDirectory } from './sessions.ts';

/** A host that has just started can accept a socket before all of its plugins have loaded. */
const REDISCOVERY_DELAY_MS = 5000;
/** A session's status and its events come on different streams, so either can be this late. */
const STATUS_TIMEOUT_MS = 3000;

/** Finds out, on each connection, what the host can do. Returns the operations that it lacks. */
export function trackCapabilities(
  { capabilities, notices }: Host,
  page: PagePort,
  sessions: SessionDirectory,
  abortSignal: AbortSignal,
): ReadonlySignal<OperationName[]> {
  const unavailableOperations = signal<OperationName[]>([]);
  const publish = () => {
    const operations = capabilities.unavailableOperations;
    if (String(operations) !== String(unavailableOperations.peek())) unavailableOperations.value = operations;
  };
  capabilities.changed.on(publish, abortSignal);

  async function discover(connected: AbortSignal): Promise<void> {
    capabilities.reset();
    await capabilities.discover();
    if (capabilities.unavailableOperations.length === 0) return;
    await sleep(REDISCOVERY_DELAY_MS);
    if (!connected.aborted) await capabilities.reprobe();
  }

  /** A turn that starts without a status notice proves that the host sends none that Lifeline understands. */
  function verifyStatusNotices(connected: AbortSignal): void {
    let hasStatus = false;
    notices.on(async (notice) => {
      if (notice.kind === 'running') {
        hasStatus = true;
        capabilities.setCompatible('watchSessionStatus', true);
      }
      if (hasStatus || notice.kind !== 'event' || !isTurnStart(notice.event)) return;
      // A session that was running before this connection needs no notice for its next turn.
      if (sessions.get(notice.sessionId)?.running !== false) return;
      await sleep(STATUS_TIMEOUT_MS);
      if (!hasStatus && !connected.aborted) capabilities.setCompatible('watchSessionStatus', false);
    }, connected);
  }

  const stop = effect(() => {
    if (!page.isLive.value) return;
    const connected = new AbortController();
    discover(connected.signal);
    verifyStatusNotices(connected.signal);
    return () => connected.abort();
  });
  abortSignal.addEventListener('abort', stop);
  return unavailableOperations;
}
