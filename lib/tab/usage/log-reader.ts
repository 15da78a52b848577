import type { SessionRow } from '../../dsh/schemas.ts';
import { type Preview, readLog } from '../../dsh/usage-log.ts';
import type { Cursor, Stretch } from '../../usage/reading.ts';
import type { HostConnection } from '../connection.ts';
import { LogWorker } from './log-worker.ts';

export interface LogReader {
  read(session: SessionRow, cursor: Cursor | undefined): Promise<Stretch[]>;
  /** On the legacy wire only, and never in the page. */
  preview(sessionId: string): Promise<Preview[]>;
  /** Makes the next read quicker. */
  prepare(): void;
}

/**
 * Fetches, parses and counts logs off the page's thread. A proxy's content security policy can bar the worker, or
 * only its requests, so until it has read one log the page reads each that it could not.
 */
export function logReader({ host, baseUrl, signal }: HostConnection): LogReader {
  const worker = new LogWorker();
  signal.addEventListener('abort', () => worker.stop());
  const { wire, capabilities } = host;
  worker.endpointMissing.on((endpoint) => capabilities.markMissing(endpoint), signal);
  const describeHost = () => ({ wire, baseUrl, missingEndpoints: capabilities.missingEndpoints });
  let hasWorked = false;
  return {
    prepare: () => worker.start(),
    preview: (previewOf) => worker.read({ ...describeHost(), previewOf }),
    async read(session, cursor) {
      // The worker has no socket to probe on.
      await capabilities.findForm('readHistory');
      signal.throwIfAborted();
      try {
        const stretches = await worker.read({ ...describeHost(), session, cursor });
        hasWorked = true;
        return stretches;
      } catch (error) {
        if (hasWorked && !worker.isBarred) throw error;
        return readLog(host, baseUrl, session, cursor, signal);
      }
    },
  };
}
