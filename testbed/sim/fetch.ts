import { Connection, type Network } from './network.ts';

/** A `fetch` over the simulated network, with a browser's reuse of idle connections. */
export function simulatedFetch(
  network: Network,
  base: string,
  call: (method: string, payload: unknown) => Promise<unknown>,
) {
  return (input: string | URL, { method = 'GET', body, signal }: RequestInit = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      network.record(`${method} ${new URL(input, base).pathname}`);
      const refuse = () => reject(new TypeError('Failed to fetch'));
      if (network.offline || (network.refusesHead && method === 'HEAD')) return refuse();
      const idle = network.pool.pop();
      const connection = idle ?? new Connection(network);
      let settled = false;
      signal?.addEventListener('abort', () => {
        connection.dead ||= !settled;
        reject(signal.reason);
      });

      const respond = async () => {
        if (!network.hostUp) return connection.send('down', 0, refuse);
        const request = body ? JSON.parse(String(body)) : undefined;
        const result = request && (await call(request.method, request.payload));
        const text = JSON.stringify({ type: 'server-response', rpcId: request?.rpcId, result });
        connection.send('down', text.length, () => {
          settled = true;
          network.pool.push(connection);
          resolve({ ok: true, status: 200, json: async () => JSON.parse(text) });
        });
      };
      const ask = () => connection.send('up', 0, respond);
      if (idle) ask();
      else connection.send('up', 0, () => connection.send('down', 0, ask));
    });
}
