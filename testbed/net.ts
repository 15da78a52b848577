import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

/** Listens on loopback only, on a free port unless one is given, and returns the port. */
export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** For programs that cannot pick a port themselves. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

export const loopback = (port: number) => `http://127.0.0.1:${port}`;

/** Every test browser resolves this name to loopback, which makes a remote, insecure origin. */
export const REMOTE_NAME = 'dsh.test';
