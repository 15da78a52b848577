import { messageOf, toWireError } from '../wire/errors.ts';
import { type ClientFrame, type HostFrame, parseClientFrame } from '../wire/frames.ts';
import type { Backend } from './backend.ts';

/** All that the mux needs of a socket, so that a fake one will do. */
export interface MuxSocket {
  send(text: string): void;
  close(code: number, reason: string): void;
}

let socketCount = 0;

/** Serves streams on one socket. Its owner passes on each message, and the socket's end. */
export function serveMux(socket: MuxSocket, { gateway, faults, received }: Backend) {
  const socketNumber = ++socketCount;
  const streams = new Map<string, { endpoint: string; stop: AbortController }>();

  async function pump({ streamId, endpoint, payload }: Extract<ClientFrame, { type: 'open' }>) {
    const stop = new AbortController();
    const send = (frame: HostFrame) => stop.signal.aborted || socket.send(JSON.stringify(frame));
    streams.set(streamId, { endpoint, stop });
    try {
      const healthy = gateway.open(endpoint, payload, stop.signal);
      const items = endpoint === 'session/follow' ? faults.onFollow(healthy, payload, stop.signal) : healthy;
      for await (const value of items) send({ type: 'item', streamId, value });
      send({ type: 'end', streamId });
    } catch (error) {
      send({ type: 'error', streamId, error: toWireError(error) });
    } finally {
      streams.delete(streamId);
      stop.abort();
    }
  }

  function accept(frame: ClientFrame) {
    const { type, streamId } = frame;
    const live = streams.get(streamId);
    const record = { time: Date.now(), socket: socketNumber, streamId };
    if (type === 'open') {
      if (live) throw new Error(`stream id ${streamId} is already live`);
      received.push({ ...record, type, endpoint: frame.endpoint, payload: frame.payload });
      void pump(frame);
    } else if (type === 'cancel' && live) {
      received.push({ ...record, type, endpoint: live.endpoint });
      live.stop.abort();
    }
  }

  function closed() {
    for (const { stop } of streams.values()) stop.abort();
  }

  function refuse(code: number, reason: string, violation = reason) {
    gateway.violations.push(`mux: ${violation}`);
    closed();
    socket.close(code, reason);
  }

  function receive(message: unknown) {
    if (typeof message !== 'string') return refuse(1003, 'text messages required');
    try {
      accept(parseClientFrame(message));
    } catch (error) {
      refuse(1008, 'invalid Remote stream request', messageOf(error));
    }
  }

  return { receive, closed };
}
