import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { listen } from '../../net.ts';
import type { Backend } from '../host/backend.ts';
import { startHeartbeat } from '../host/heartbeat.ts';
import { serveMux } from '../host/mux.ts';
import { type Access, newToken } from './access.ts';
import type { Site } from './site.ts';
import { answerCall, NOT_FOUND, type Reply } from './unary.ts';

const LOGIN_NEEDED = 'dsh web authentication required; reopen the URL printed by dsh web.';

interface ServerParts {
  backend: Backend;
  site: Site;
  access: Access;
  heartbeatMs: number;
}

/** One run of the host's process on loopback: its port, its login token and its sockets. */
export async function startServer({ backend, site, access, heartbeatMs }: ServerParts, port = 0) {
  const token = newToken();

  function index(request: IncomingMessage, query: URLSearchParams): Reply {
    if (query.get('token') === token) {
      // dsh drops the whole query. The stand-in keeps its own `session`.
      const location = query.has('session')
        ? `./?session=${encodeURIComponent(query.get('session') ?? '')}`
        : './';
      return { status: 303, text: '', headers: { location, 'set-cookie': access.setCookie(request) } };
    }
    if (!access.isLoggedIn(request)) return { status: 401, text: LOGIN_NEEDED };
    return { status: 200, type: 'text/html', text: site.index };
  }

  async function route(request: IncomingMessage): Promise<Reply> {
    const [path = '', query] = request.url?.split('?') ?? [];
    if (path === '/') return index(request, new URLSearchParams(query));
    if (path.startsWith('/api/'))
      return access.refusal(request) ?? answerCall(backend, path.slice(5), request);
    const asset = site.assets.get(request.url ?? '');
    return asset ? { status: 200, ...asset } : NOT_FOUND;
  }

  function attach(socket: WebSocket) {
    const mux = serveMux(socket, backend);
    heartbeat.alive(socket);
    socket.on('pong', () => heartbeat.alive(socket));
    socket.on('message', (data, isBinary) => {
      if (socket.readyState !== socket.OPEN) return;
      mux.receive(isBinary ? data : data.toString());
    });
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      heartbeat.forget(socket);
      mux.closed();
    });
  }

  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer(async (request, response) => {
    const { status, text, type = 'text/plain', headers } = await route(request);
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(text);
  });
  server.on('upgrade', (request, socket, head) => {
    const refusal = request.url === '/api/remote.mux' ? access.refusal(request) : NOT_FOUND;
    if (!refusal) return sockets.handleUpgrade(request, socket, head, attach);
    const { status, text } = refusal;
    socket.on('error', () => socket.destroy());
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n${text}`, () =>
      socket.destroy(),
    );
  });
  const boundPort = await listen(server, port);
  const heartbeat = startHeartbeat(heartbeatMs);

  return {
    port: boundPort,
    token,
    get listening() {
      return server.listening;
    },
    dropSockets() {
      for (const socket of sockets.clients) socket.terminate();
    },
    async close() {
      if (!server.listening) return;
      heartbeat.stop();
      server.close().closeAllConnections();
      this.dropSockets();
      await once(server, 'close');
    },
  };
}
