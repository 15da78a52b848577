import type { WireName } from '../link/wire.ts';
import { openFrame } from './current/frames.ts';
import { currentWire } from './current/wire.ts';
import { legacyWire } from './legacy/wire.ts';
import { createPayload, type Form, getForms } from './operations.ts';
import { postCall } from './post-call.ts';

/** Calls that only read, and wake no session. */
const CALLS = {
  read: { legacy: 'describeHost', current: 'listSessions' },
  settings: { legacy: 'readSettings', current: 'readSettings' },
} as const;
const DESCRIBED_VERSION = /"ok":true,"value":\{"version":"([\w.-]{1,40})"/;
const WIRES = { legacy: legacyWire, current: currentWire };

/** The legacy host's sockets only send. It answers a frame by closing with this code, which proves the way. */
const DOWNLINK_ONLY = 1008;

export interface CallProbe {
  outcome:
    | 'ok'
    | 'unreachable'
    | 'timeout'
    | 'bad-gateway'
    | 'unauthorized'
    | 'untrusted-host'
    | 'origin-mismatch'
    /** A redirect, a page or a refusal that is not dsh's. */
    | 'intercepted'
    /** dsh's own "not found", or someone else's. */
    | 'no-method'
    | 'no-route';
  status?: number;
  ms: number;
  /** Only the legacy protocol's read call has it. */
  dshVersion?: string;
}

export interface SocketProbe {
  route: string;
  outcome: 'ok' | 'refused' | 'silent';
  ms: number;
}

const since = (start: number) => Math.round(performance.now() - start);

async function outcomeOf(response: Response, text: string, init: RequestInit): Promise<CallProbe['outcome']> {
  const { status, url } = response;
  const isPage = response.headers.get('content-type')?.includes('html');
  if (response.ok && !isPage && text.includes('"server-response"')) return 'ok';
  if (status === 401) return 'unauthorized';
  if ([404, 405, 501].includes(status)) return isPage ? 'no-route' : 'no-method';
  if (status >= 500) return 'bad-gateway';
  if (status !== 403 || text !== 'forbidden') return 'intercepted';
  // A GET carries no Origin, so dsh can refuse it only for its Host.
  return (await fetch(url, init)).status === 403 ? 'untrusted-host' : 'origin-mismatch';
}

/** Makes one call as dsh's page would, and tells who answered. */
export async function probeCall(
  wire: WireName,
  which: keyof typeof CALLS,
  baseUrl: string,
  signal: AbortSignal,
): Promise<CallProbe> {
  const [form] = getForms(CALLS[which][wire], wire) as [Form];
  const payload = createPayload(wire, form, {});
  const init: RequestInit = { redirect: 'manual', cache: 'no-store', signal };
  const start = performance.now();
  try {
    const response = await postCall(new URL('api/', baseUrl), form.endpoint, payload, signal, init);
    const ms = since(start);
    const text = await response.text();
    const dshVersion = DESCRIBED_VERSION.exec(text)?.[1];
    return {
      outcome: await outcomeOf(response, text, init),
      status: response.status || undefined,
      ms,
      dshVersion,
    };
  } catch {
    return { outcome: signal.aborted ? 'timeout' : 'unreachable', ms: since(start) };
  }
}

/** Opens a short-lived socket on each of the wire's routes, and sends one frame there and back. */
export function probeSockets(wire: WireName, baseUrl: string, signal: AbortSignal): Promise<SocketProbe[]> {
  // In the page's own world the global is tapped, and would take this socket for dsh's.
  const Socket = WebSocket.prototype.constructor as typeof WebSocket;
  const probe = (route: string) =>
    new Promise<SocketProbe>((resolve) => {
      const socket = new Socket(new URL(`.${route}`, baseUrl).href.replace(/^http/, 'ws'));
      const start = performance.now();
      let failure: SocketProbe['outcome'] = 'refused';
      const end = (outcome: SocketProbe['outcome']) => {
        resolve({ route, outcome, ms: since(start) });
        socket.close();
      };
      socket.onopen = () => {
        failure = 'silent';
        socket.send(openFrame('doctor', 'lifeline/probe', { args: {} }));
      };
      socket.onmessage = () => end('ok');
      socket.onclose = ({ code }) => end(code === DOWNLINK_ONLY ? 'ok' : failure);
      signal.addEventListener('abort', () => end(failure));
    });
  return Promise.all(WIRES[wire].sockets.map(probe));
}
