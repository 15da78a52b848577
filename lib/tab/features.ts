import type { HostConnection } from './connection.ts';
import { startRequests } from './requests/index.ts';
import { startUsage } from './usage/index.ts';

/** Starts what a tab does for its host. The in-page views and the hub's calls use what this returns. */
export function startFeatures(connection: HostConnection) {
  return {
    connection,
    requests: startRequests(connection),
    usage: startUsage(connection),
  };
}

export type TabFeatures = ReturnType<typeof startFeatures>;
