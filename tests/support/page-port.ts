import { once } from 'node:events';
import { signal } from '@preact/signals';
import { WebSocket } from 'ws';
import { hostFor } from '../../lib/dsh/dialects.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import { fetchLoginCookie } from '../../testbed/dsh/current.ts';
import { loopback } from '../../testbed/net.ts';

export const LIVE = { link: 'live', late: false, repairs: [], notices: [] };

/** The streams that dsh's page opens on the current protocol, and whose items the page script passes on. */
const DSH_STREAMS = ['$events', 'session/control'];

const cookiesByOrigin = new Map();
const plainFetch = globalThis.fetch;

/** Gives `fetch` the host's login cookie, as a browser would. */
export async function logIn(host, origin = loopback(host.port)) {
  cookiesByOrigin.set(origin, await fetchLoginCookie(origin + host.entryPath));
  globalThis.fetch = (url, init) => {
    const cookie = cookiesByOrigin.get(new URL(url).origin);
    return plainFetch(url, cookie ? { ...init, headers: { cookie, ...init?.headers } } : init);
  };
  return cookiesByOrigin.get(origin);
}

/** A `PagePort` in Node, on real sockets to `host`. `filterFrame` may return another frame, or nothing to drop it. */
export async function openPagePort(host, origin = loopback(host.port), filterFrame = (frame) => frame) {
  const cookie = await logIn(host, origin);
  const frames = new Emitter();
  const connect = async (route, wrapFrame = (frame) => frame) => {
    const socket = new WebSocket(`${origin.replace('http', 'ws')}/api/${route}`, { headers: { cookie } });
    socket.on('error', () => {});
    socket.on('message', (data) => {
      const frame = filterFrame(wrapFrame(JSON.parse(String(data))));
      if (frame) frames.emit(frame);
    });
    await once(socket, 'open');
    return socket;
  };
  const sockets = await Promise.all(
    host.wire === 'legacy'
      ? [connect('events.mux'), connect('events.host')]
      : [
          connect('remote.mux', (frame) =>
            DSH_STREAMS.includes(frame.streamId) ? frame : { stream: frame.streamId, frame },
          ),
        ],
  );
  const send = ({ type, id: streamId, endpoint, args }) => {
    if (type === 'open-stream')
      sockets[0].send(JSON.stringify({ type: 'open', streamId, endpoint, payload: { args } }));
    if (type === 'cancel-stream') sockets[0].send(JSON.stringify({ type: 'cancel', streamId }));
  };
  if (host.wire === 'current') {
    for (const id of DSH_STREAMS) send({ type: 'open-stream', id, endpoint: id, args: {} });
    await once(sockets[0], 'message');
  }
  return {
    status: signal(LIVE),
    isLive: signal(true),
    frames,
    overflowed: new Emitter(),
    send,
    close: () => sockets.map((socket) => socket.terminate()),
  };
}

/** The product's adapter for `host`, which receives its notices as a tab's does. */
export async function connectAdapter(host) {
  const page = await openPagePort(host);
  const baseUrl = `${loopback(host.port)}/`;
  const adapter = hostFor(host.wire, baseUrl, page.send);
  page.frames.on(adapter.accept);
  return { adapter, baseUrl, close: page.close };
}
