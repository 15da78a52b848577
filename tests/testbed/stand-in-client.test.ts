import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../testbed/stand-in/client/connection.ts';
import { startRemote } from '../../testbed/stand-in/client/remote.ts';
import { createBackend } from '../../testbed/stand-in/host/backend.ts';
import { serveMux } from '../../testbed/stand-in/host/mux.ts';

const HOUR = 3_600_000;

/** The gateway client and the host's mux, joined by a fake socket, following one session in virtual time. */
async function start(arm = (_faults) => {}) {
  const backend = await createBackend('');
  const link = { up: true, dials: [], sockets: [] };
  class FakeSocket extends EventTarget {
    readyState = 0;
    mux = serveMux(
      {
        send: (data) => this.dispatchEvent(new MessageEvent('message', { data })),
        close: () => this.close(),
      },
      backend,
    );
    constructor() {
      super();
      link.dials.push(Date.now());
      link.sockets.push(this);
      setTimeout(() => (link.up ? this.become(1, 'open') : this.close()));
    }
    become(readyState, event) {
      this.readyState = readyState;
      this.dispatchEvent(new Event(event));
    }
    send(text) {
      this.mux.receive(text);
    }
    close() {
      this.mux.closed();
      this.become(3, 'close');
    }
  }
  vi.useFakeTimers();
  vi.stubGlobal('WebSocket', FakeSocket);
  vi.spyOn(console, 'warn').mockReturnValue();
  arm(backend.faults);

  const connection = new Connection();
  const { remote, stop } = startRemote(connection, {
    muxUrl: '',
    connected() {},
    agentScope() {},
  });
  const address = { kind: 'session', sessionId: backend.store.create({}).id };
  const stream = remote.$stream({
    name: 'history',
    open: (signal) => remote.session.follow({ address }, signal),
    ended: () => new Error('ended'),
  });
  const snapshots = [];
  const reading = (async () => {
    for await (const { generation, accept } of stream) {
      snapshots.push(generation);
      accept();
    }
  })();
  onTestFinished(async () => {
    stop();
    await Promise.all([stream.dispose(), reading]);
    vi.useRealTimers();
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
  });
  await vi.advanceTimersByTimeAsync(1);
  return { backend, link, connection, stream, snapshots };
}

test('a stalled open has no deadline (D4), and a restart cancels and replaces it', async () => {
  const { backend, stream, snapshots } = await start((faults) => faults.stallFollow());
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(snapshots).toEqual([]);
  stream.restart();
  await vi.advanceTimersByTimeAsync(0);
  expect(snapshots).toEqual([2]);
  const follows = backend.received.filter(({ endpoint }) => endpoint === 'session/follow');
  expect(follows.map(({ type }) => type)).toEqual(['open', 'cancel', 'open']);
});

test('a slow open arrives in its own time', async () => {
  const { snapshots } = await start((faults) => faults.delayFollow(12_000));
  await vi.advanceTimersByTimeAsync(11_900);
  expect(snapshots).toEqual([]);
  await vi.advanceTimersByTimeAsync(200);
  expect(snapshots).toEqual([1]);
});

test('dials back off while the host is down, and reconnect() dials at once', async () => {
  const { link, connection, snapshots } = await start();
  link.up = false;
  link.sockets[0].close();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(connection.state.getSnapshot()).toBe('connecting');
  for (const [index, cap] of [500, 1000, 2000, 4000, 8000, 10_000, 10_000].entries()) {
    const gap = link.dials[index + 1] - link.dials[index];
    expect(gap).toBeGreaterThanOrEqual(cap / 2);
    expect(gap).toBeLessThanOrEqual(cap + 2);
  }
  link.up = true;
  connection.reconnect();
  await vi.advanceTimersByTimeAsync(2);
  expect(connection.generation.getSnapshot().id).toBe(2);
  expect(snapshots).toHaveLength(2);
});

test('reconnect() on a live socket replaces it once, and streams resume', async () => {
  const { link, connection, snapshots } = await start();
  connection.reconnect();
  await vi.advanceTimersByTimeAsync(HOUR);
  expect(link.sockets.map(({ readyState }) => readyState)).toEqual([3, 1]);
  expect(snapshots).toHaveLength(2);
});
