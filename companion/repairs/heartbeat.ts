/**
 * D3: the gateway cuts a socket that leaves its pings unanswered for a few seconds. This goes into the package's
 * patch file. dsh applies the user's own patch file later, so a value there wins.
 */
export const HEARTBEAT_ROW = { id: 'typert-gateway', config: { websocketHeartbeatIntervalMs: 30_000 } };
