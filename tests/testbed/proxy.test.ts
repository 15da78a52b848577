import { once } from 'node:events';
import { Agent, createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeEach, expect, test } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { listen } from '../../testbed/net.ts';
import { type FaultProxy, startProxy } from '../../testbed/proxy.ts';

const server = createServer((request, response) => response.end(`plain ${request.url}`));
const echo = new WebSocketServer({ server }).on('connection', (socket) =>
  socket.on('message', (data) => socket.send(data)),
);
const port = await listen(server);
afterAll(() => server.close());

let proxy: FaultProxy;
let pool: Agent;
beforeEach(async () => {
  proxy = await startProxy(port);
  pool = new Agent({ keepAlive: true });
});
afterEach(() => proxy.close());

const fetchText = (path, agent = pool) =>
  once(get(proxy.origin + path, { agent }), 'response').then(([response]) => text(response));
const orSilence = (promise) => Promise.race([promise, sleep(300, 'silence')]);

async function openSocket() {
  const socket = new WebSocket(`${proxy.origin}/socket`);
  const [[hostSide]] = await Promise.all([once(echo, 'connection'), once(socket, 'open')]);
  const heard = [];
  socket.on('message', (data) => heard.push(String(data)));
  return { socket, hostSide, heard };
}

test('a black hole stops open sockets both ways, hides their end, and spares HTTP and new sockets', async () => {
  await fetchText('/first');
  const { socket, hostSide, heard } = await openSocket();
  proxy.blackHole('sockets');
  socket.send('up');
  hostSide.send('down');
  expect(await orSilence(once(hostSide, 'message'))).toBe('silence');
  hostSide.terminate();
  expect(await orSilence(once(socket, 'close'))).toBe('silence');
  expect(heard).toEqual([]);

  expect(await fetchText('/pooled')).toBe('plain /pooled');
  const fresh = await openSocket();
  fresh.socket.send('again');
  await expect.poll(() => fresh.heard).toEqual(['again']);
  expect(proxy.requests.map(({ method, path, upgrade }) => [method, path, upgrade])).toEqual([
    ['GET', '/first', false],
    ['GET', '/socket', true],
    ['GET', '/pooled', false],
    ['GET', '/socket', true],
  ]);
});

test('a black hole of all stops pooled HTTP too, until it heals', async () => {
  await fetchText('/first');
  proxy.blackHole('all');
  const pooled = fetchText('/pooled');
  expect(await orSilence(pooled)).toBe('silence');
  expect(await fetchText('/new', false)).toBe('plain /new');
  proxy.heal();
  expect(await pooled).toBe('plain /pooled');
});

test('a cut closes both ends', async () => {
  const { socket, hostSide } = await openSocket();
  proxy.cut();
  const closes = await Promise.all([once(socket, 'close'), once(hostSide, 'close')]);
  expect(closes.map(([code]) => code)).toEqual([1006, 1006]);
});

test('a refused request fails and is on record', async () => {
  proxy.refuse(true);
  await expect(fetchText('/refused')).rejects.toMatchObject({ code: 'ECONNRESET' });
  proxy.refuse(false);
  expect(await fetchText('/back')).toBe('plain /back');
  expect(proxy.requests.map(({ path }) => path)).toEqual(['/refused', '/back']);
});

test('a delay holds each direction, and its jitter keeps order', async () => {
  const { socket, heard } = await openSocket();
  proxy.delay(100, 50);
  const sentAt = performance.now();
  const firstEcho = once(socket, 'message').then(() => performance.now() - sentAt);
  const words = Array.from({ length: 20 }, (_, index) => String(index));
  for (const word of words) await sleep(2, socket.send(word));
  expect(await firstEcho).toBeGreaterThanOrEqual(100);
  await expect.poll(() => heard).toEqual(words);
});

test('a throttle is shared by all connections, and loses nothing', async () => {
  const sockets = [await openSocket(), await openSocket()];
  const payload = '0123456789'.repeat(2000);
  proxy.throttle(100_000);
  const sentAt = performance.now();
  for (const { hostSide } of sockets) hostSide.send(payload);
  await Promise.all(sockets.map(({ socket }) => once(socket, 'message')));
  expect(performance.now() - sentAt).toBeGreaterThanOrEqual(400);
  expect(sockets.map(({ heard }) => heard)).toEqual([[payload], [payload]]);
});

test('a stripped upgrade reaches the host as a plain request', async () => {
  proxy.stripUpgrade(true);
  const [error] = await once(new WebSocket(`${proxy.origin}/socket`), 'error');
  expect(error.message).toBe('Unexpected server response: 200');
  proxy.heal();
  expect((await openSocket()).socket.readyState).toBe(WebSocket.OPEN);
});

test('an idle timeout closes a quiet socket and leaves a busy one', async () => {
  const [quiet, busy] = [await openSocket(), await openSocket()];
  proxy.idleTimeout(1000);
  const chatter = setInterval(() => busy.socket.send('hello'), 20);
  await once(quiet.socket, 'close');
  expect(await orSilence(once(busy.socket, 'close'))).toBe('silence');
  clearInterval(chatter);
});
