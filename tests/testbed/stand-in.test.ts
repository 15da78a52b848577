import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { SESSION_CONTROLLER_ID, startStandIn } from '../../testbed/stand-in/index.ts';
import { pinnedFile } from '../../testbed/stand-in/pinned.ts';

/** A stand-in, and a logged-in client that speaks the wire by hand. */
async function start(options = {}) {
  const host = await startStandIn({ fastRetries: true, ...options });
  onTestFinished(() => host.close());
  const http = async (path, { method = 'GET', headers = {}, body = '' } = {}) => {
    const sent = request({ host: '127.0.0.1', port: host.port, path, method, headers, agent: false });
    const [response] = await once(sent.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: await readText(response) };
  };
  const cookie = (await http(host.entryPath)).headers['set-cookie'][0].split(';')[0];
  const post = (method, args, { headers = {}, envelope = {}, body = '' } = {}) =>
    http(`/api/${method}`, {
      method: 'POST',
      headers: { cookie, 'content-type': 'application/json', ...headers },
      body:
        body ||
        JSON.stringify({ type: 'client-request', rpcId: 'r', method, payload: { args }, ...envelope }),
    });
  const call = async (method, args, how?) => JSON.parse((await post(method, args, how)).text).result;

  async function connect(socketOptions = {}) {
    const socket = new WebSocket(`ws://127.0.0.1:${host.port}/api/remote.mux`, {
      headers: { cookie },
      ...socketOptions,
    });
    const frames = [];
    socket.on('message', (data) => frames.push(JSON.parse(String(data))));
    await once(socket, 'open');
    const send = (frame) => socket.send(JSON.stringify(frame));
    const open = (streamId, endpoint, args = {}) =>
      send({ type: 'open', streamId, endpoint, payload: { args } });
    const items = (id) => frames.filter((f) => f.streamId === id && f.type === 'item').map((f) => f.value);
    /** Resolves once the host has dealt with everything sent so far. */
    const settled = async () => {
      const id = `probe-${frames.length}`;
      open(id, 'liveness/probe');
      await expect
        .poll(() => frames.find((f) => f.streamId === id)?.error.code)
        .toBe('gateway/invocation-unavailable');
    };
    return {
      socket,
      frames,
      send,
      open,
      items,
      settled,
      closed: once(socket, 'close').then(([code]) => code),
    };
  }

  async function turn(sessionId, ...replies) {
    await host.prompt(sessionId, host.provider.script(`prompt ${host.provider.calls.length}`, ...replies));
    await host.idle(sessionId);
    return host.events(sessionId);
  }
  return { host, http, cookie, post, call, connect, turn };
}

const at = (sessionId, more = {}) => ({ request: { address: { kind: 'session', sessionId }, ...more } });
const ofType = (events, type) => events.filter((event) => event.type === type);
const LIST = ['session/list', { _request: {} }];
const OK = { kind: 'text', text: 'one two three four', usage: { prompt: 100, completion: 7, cached: 40 } };

describe('access', () => {
  test('the index needs the cookie, which outlives a restart as the token does not', async () => {
    const { host, http, cookie } = await start();
    const oldEntry = host.entryPath;
    await host.stop();
    await host.start();
    expect((await http('/')).status).toBe(401);
    expect((await http(oldEntry)).status).toBe(401);
    expect((await http(`${host.entryPath}&session=s1`)).headers.location).toBe('./?session=s1');
    expect((await http('/', { headers: { cookie } })).text).toMatch(
      /__ModuleLoader__.*preload.*__DSH_BOOT__/s,
    );
  });

  test.each([
    [{ origin: 'chrome-extension://abc' }, 403],
    [{ host: 'dsh.example' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ cookie: 'other=1' }, 401],
  ])('%o is refused on calls and on the mux', async (headers, status) => {
    const { post, connect, cookie } = await start();
    expect((await post(...LIST, { headers })).status).toBe(status);
    await expect(connect({ headers: { cookie, ...headers } })).rejects.toThrow(String(status));
  });

  test("dsh's session client is served byte for byte, unless a test rewrites it", async () => {
    const path = `/plugins/??${SESSION_CONTROLLER_ID}/client.js&rev=standin`;
    const published = await readFile(pinnedFile('dsh-api-session-controller/lib/client.js'), 'utf8');
    expect((await (await start()).http(path)).text).toBe(published);
    const changed = await start({ rewriteBundle: (text) => text.replaceAll('openPromise', 'renamed') });
    expect((await changed.http(path)).text).not.toContain('openPromise');
  });
});

describe('strictness', () => {
  test('a bad call gets the status or code that dsh gives it, and counts as a violation', async () => {
    const { host, post, call } = await start();
    expect(await call(...LIST)).toEqual({ ok: true, value: { items: [] } });
    expect((await post('session/projections', {})).status).toBe(404);
    expect(host.violations).toEqual([]);
    expect((await post(...LIST, { headers: { 'content-type': 'text/plain' } })).status).toBe(415);
    expect((await post(...LIST, { body: '{' })).status).toBe(400);
    const codes = [
      await call(...LIST, { envelope: { method: 'session/page' } }),
      await call('session/list', { request: {} }),
      await call('session/page', at('s', { throughSeq: 'last' })),
      await call('session/control', {}),
    ].map(({ error }) => error.code.replace('gateway/', ''));
    expect(codes).toEqual(['bad-request', 'arguments-invalid', 'input-invalid', 'signature-invalid']);
    expect(host.violations).toHaveLength(6);
  });

  test("a result outside dsh's schema counts as a violation", async () => {
    const { host, turn } = await start();
    const sessionId = await host.createSession();
    const events = await turn(sessionId, { ...OK, usage: { prompt: 'many', completion: 1 } });
    await host.call('session/page', at(sessionId, { throughSeq: events.length - 1 }));
    expect(host.violations).toEqual([expect.stringContaining('session/page result')]);
  });

  const OPEN = { type: 'open', streamId: 'live', endpoint: 'session/control', payload: { args: {} } };
  test.each([
    ['binary', Buffer.from('{}'), 1003],
    ['not JSON', 'ping', 1008],
    ['an extra key', JSON.stringify({ type: 'cancel', streamId: 'a', why: 1 }), 1008],
    ['an empty id', JSON.stringify({ ...OPEN, streamId: '' }), 1008],
    ['an uplink frame', JSON.stringify({ type: 'end', streamId: 'live' }), 1008],
    ['a live id again', JSON.stringify(OPEN), 1008],
  ])('%s closes the mux', async (_, message, code) => {
    const { host, connect } = await start();
    const mux = await connect();
    mux.send(OPEN);
    mux.send({ type: 'cancel', streamId: 'unknown' });
    await mux.settled();
    mux.socket.send(message);
    expect(await mux.closed).toBe(code);
    expect(host.violations).toHaveLength(1);
  });

  test('the heartbeat cuts a socket after two unanswered pings, and spares one that answers', async () => {
    const { connect } = await start({ heartbeatMs: 150 });
    const [answering, mute] = [await connect(), await connect({ autoPong: false })];
    let pings = 0;
    mute.socket.on('ping', () => pings++);
    expect(await mute.closed).toBe(1006);
    expect(pings).toBe(2);
    await answering.settled();
  });
});

describe('turns', () => {
  test.each([
    [{ kind: 'status', status: 401 }, 'AUTH', 1],
    [{ kind: 'status', status: 402, message: 'Insufficient Balance' }, 'QUOTA', 1],
    [{ kind: 'status', status: 429 }, 'RATE_LIMIT', 6],
    [{ kind: 'status', status: 429, retryAfterSeconds: 60 }, 'RATE_LIMIT', 1],
    [{ kind: 'status', status: 500 }, 'SERVER', 6],
    [{ kind: 'cut', how: 'clean' }, 'STREAM_CLOSED', 1],
    [{ kind: 'refuse' }, 'TRANSPORT', 6],
    [{ kind: 'empty' }, 'EMPTY_RESPONSE', 6],
  ])('%o fails as %s after %i calls', async (reply, code, calls) => {
    const { host, turn } = await start();
    const events = await turn(await host.createSession(), reply);
    expect(events.at(-1).data.reason.error.code).toBe(code);
    expect(host.provider.calls).toHaveLength(calls);
  });

  test('a retry, a subagent and a fork keep to the schemas, and tokens add up', async () => {
    const { host, turn, connect } = await start();
    const sessionId = await host.createSession('Work');
    const mux = await connect();
    mux.open('control', 'session/control');
    mux.open('follow', 'session/follow', at(sessionId));
    await mux.settled();
    const args = { description: 'Child', prompt: 'child task', run_in_background: false };
    const delegate = { kind: 'tool', name: 'subagent', args, usage: OK.usage };
    const events = await turn(sessionId, { kind: 'empty', usage: OK.usage }, delegate, OK);
    const forkId = await host.fork(sessionId);
    mux.open('fork', 'session/follow', at(forkId));
    await mux.settled();

    expect(
      mux
        .items('follow')
        .slice(1)
        .map(({ event }) => event),
    ).toEqual(events.slice(1));
    const [{ header, records, projections }] = mux.items('fork');
    expect(header).toMatchObject({ seedLength: events.length });
    expect(ofType(records, 'chunks')).toHaveLength(1);
    expect(projections.values.tokenUsage).toMatchObject({ uncachedInputTokens: 180, cacheReadTokens: 120 });
    const { items } = await host.call(...LIST);
    expect(items.find((row) => row.origin === 'subagent').parentSessionId).toBe(sessionId);
    expect(host.violations).toEqual([]);
  });

  test('reading a page wakes nothing, and following does', async () => {
    const { host, connect } = await start();
    const sessionId = await host.createSession('Cold');
    await host.stop();
    await host.start();
    await host.call('session/page', at(sessionId, { throughSeq: 0 }));
    expect(host.wakes).toEqual([]);
    const mux = await connect();
    mux.open('follow', 'session/follow', at(sessionId));
    await expect.poll(() => mux.items('follow')).not.toEqual([]);
    expect(host.wakes).toEqual([sessionId]);
  });
});

test('a failed turn strands the queue, and the stranded prompt runs first', async () => {
  const { host } = await start();
  const sessionId = await host.createSession();
  await host.prompt(sessionId, host.provider.script('first', { kind: 'status', status: 401 }));
  await host.prompt(sessionId, host.provider.script('stranded', OK));
  await host.idle(sessionId);
  expect(host.provider.calls).toHaveLength(1);
  await host.prompt(sessionId, 'new');
  await host.idle(sessionId);
  const said = ofType(await host.events(sessionId), 'user/message').map(({ data }) => data.content[0].text);
  expect(said).toEqual(['first', 'stranded', 'new']);
});

test('a retry policy is checked, guarded by its revision, and obeyed', async () => {
  const { host, turn } = await start();
  const set = (value, expectedRevision) =>
    host.call('settings/mutate', {
      ns: 'llm-deepseek',
      expectedRevision,
      ops: [{ op: 'set', path: ['retryPolicy', 'maxRetries'], value }],
    });
  await expect(set(-1, 0)).rejects.toMatchObject({ code: 'settings/rejected' });
  await set(1, 0);
  await expect(set(2, 0)).rejects.toMatchObject({ code: 'settings/conflict' });
  await turn(await host.createSession(), { kind: 'status', status: 500 });
  expect(host.provider.calls).toHaveLength(2);
});

test('a question reaches a later client, and a silent client holds it against "next"', async () => {
  const { host, connect, call } = await start();
  const sessionId = await host.createSession();
  const ask = {
    kind: 'tool',
    name: 'ask_user_question',
    args: { questions: [{ id: 'q', question: 'Which?' }] },
  };
  await host.prompt(sessionId, host.provider.script('ask', ask, OK));
  await expect.poll(async () => (await host.events(sessionId)).at(-1).type).toBe('tool/call');
  const mux = await connect();
  for (const id of ['a', 'b']) mux.open(id, '$events');
  await expect.poll(() => mux.items('b').length).toBe(2);
  const answer = (id, outcome) => {
    const [{ clientId }, { eventId }] = mux.items(id);
    return call('$events/result', { clientId, eventId, outcome });
  };
  await answer('a', { kind: 'next' });
  await answer('b', { kind: 'result', value: { answers: ['blue'] } });
  await host.idle(sessionId);
  expect(host.provider.calls.at(-1).body).toContain('blue');
});

test('a fault strikes as often as asked, and only its own session', async () => {
  const { host, connect } = await start();
  const [target, other] = [await host.createSession(), await host.createSession()];
  const fault = host.faults.stallFollow({ times: 2, sessionId: target });
  const mux = await connect();
  const opens = Object.entries({ a: other, b: target, c: target, d: target });
  for (const [id, sessionId] of opens) mux.open(id, 'session/follow', at(sessionId));
  await expect.poll(() => mux.frames.map(({ streamId }) => streamId)).toEqual(['a', 'd']);
  expect(fault.hits).toBe(2);
  expect(host.requests('session/follow')).toHaveLength(4);
});

test('a seeded history comes whole in one snapshot of the size asked for', async () => {
  const { host, connect } = await start({ heartbeatMs: 30_000 });
  const sessionId = await host.createSession();
  host.seedHistory(sessionId, { events: 6400, bytes: 18e6 });
  const mux = await connect();
  mux.open('follow', 'session/follow', at(sessionId));
  const [frame] = await once(mux.socket, 'message');
  expect(frame.length / 18e6).toBeCloseTo(1, 1);
  expect(mux.items('follow')[0].records).toHaveLength(6400);
  expect(host.violations).toEqual([]);
});
