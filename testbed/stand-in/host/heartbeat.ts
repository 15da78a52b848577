interface Pingable {
  ping(): void;
  terminate(): void;
}

const MISSES_ALLOWED = 2;

/** dsh's heartbeat (D3): one timer for all sockets, which cuts those that left two pings unanswered. */
export function startHeartbeat(intervalMs: number) {
  const misses = new Map<Pingable, number>();
  const timer = setInterval(() => {
    for (const [socket, missed] of misses) {
      if (missed >= MISSES_ALLOWED) {
        misses.delete(socket);
        socket.terminate();
      } else {
        misses.set(socket, missed + 1);
        socket.ping();
      }
    }
  }, intervalMs);
  return {
    /** Starts to watch a socket, or notes its answer. */
    alive: (socket: Pingable) => void misses.set(socket, 0),
    forget: (socket: Pingable) => void misses.delete(socket),
    stop: () => clearInterval(timer),
  };
}
