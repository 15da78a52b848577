import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Agent, createServer, type IncomingMessage, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { listen, REMOTE_NAME } from '../net.ts';

const LOCAL_NAMES = ['127.0.0.1', 'localhost', REMOTE_NAME];

/** A forward proxy is sent whole URLs. */
const pathOf = ({ url = '/' }: IncomingMessage) => url.replace(/^\w+:\/\/[^/]+/, '');

function localTarget({ headers }: IncomingMessage) {
  const url = URL.parse(`http://${headers.host}`);
  return url?.port && LOCAL_NAMES.includes(url.hostname)
    ? { host: '127.0.0.1', port: Number(url.port) }
    : undefined;
}

/**
 * Puts `script` first in each page's head. As a forward proxy, for WebKitGTK, which loads no extension, it reaches
 * loopback only, and pages keep their own origin. With `targetPort` it is a reverse proxy to that port.
 */
export async function startInjector(script: string | undefined, targetPort?: number) {
  const findTarget = (incoming: IncomingMessage) =>
    targetPort ? { host: '127.0.0.1', port: targetPort } : localTarget(incoming);
  const scriptPath = `/__injected-${randomUUID()}.js`;
  const agent = new Agent({ keepAlive: true });
  const webSockets = new Set<Duplex>();

  const server = createServer((incoming, response) => {
    const target = findTarget(incoming);
    if (!target) return void response.destroy();
    const path = pathOf(incoming);
    if (script && path === scriptPath) {
      return void response.writeHead(200, { 'content-type': 'text/javascript; charset=utf-8' }).end(script);
    }
    const headers = { ...incoming.headers, 'accept-encoding': 'identity' };
    const outgoing = request({ ...target, agent, method: incoming.method, path, headers });
    const fail = () => response.destroy();
    outgoing.on('error', fail).on('response', (answer) => {
      const status = answer.statusCode ?? 502;
      if (!script || !answer.headers['content-type']?.startsWith('text/html')) {
        response.writeHead(status, answer.headers).flushHeaders();
        return void pipeline(answer, response, () => {});
      }
      const { 'content-length': _, ...kept } = answer.headers;
      const inject = (html: string) =>
        html.replace(/<head(\s[^>]*)?>/i, `$&<script src="${scriptPath}"></script>`);
      text(answer).then((html) => response.writeHead(status, kept).end(inject(html)), fail);
    });
    response.on('close', () => response.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing);
  });

  server.on('upgrade', (incoming, client: Socket) => {
    const target = findTarget(incoming);
    if (!target) return void client.destroy();
    webSockets.add(client);
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = connect({ ...target, noDelay: true });
    upstream.write(`GET ${pathOf(incoming)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    pipeline(client, upstream, client, () => webSockets.delete(client));
  });

  return {
    port: await listen(server),
    async close() {
      for (const socket of webSockets) socket.destroy();
      agent.destroy();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
