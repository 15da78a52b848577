import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseReply } from '../../lib/dsh/large-json.ts';
import { logReader } from '../../lib/tab/usage/log-reader.ts';
import { createRecorder } from '../../lib/tab/usage/recorder.ts';
import { sessionReader } from '../../lib/tab/usage/session-reader.ts';
import { Log } from './log.ts';
import { ORIGIN, startHub, tokensByPart } from './support.ts';

const SEED = { seed: 6, numRuns: 25 };

async function read(hub, sessionId, log, listed = {}) {
  const tab = hub.tab(ORIGIN);
  const connection = {
    host: log.host,
    sessions: new Map(),
    page: { isLive: { peek: () => true } },
    signal: new AbortController().signal,
  };
  const [{ cursor }] = await tab.call('usage.plan', [{ sessionId, updatedAt: 0, isActive: true }]);
  const session = { sessionId, updatedAt: 0, running: false, ...listed };
  const readSession = sessionReader(
    connection,
    logReader(connection),
    createRecorder(
      tab,
      () => false,
      async () => [],
    ),
  );
  await (await readSession(session, cursor)).stored;
  return hub.session(sessionId);
}

const allRows = async (hub) =>
  (await hub.panel.call('usage.rows', { withCopies: true })).entries.flatMap(({ rows }) => rows);

describe.each([
  ['chunks as events', false],
  ['embedded chunks', true],
])('a log with %s', (_name, embedded) => {
  test('counts a failed attempt and its retry once each, with their own timings', async () => {
    const hub = startHub();
    const log = new Log(embedded).prompt().attempt({ inputTokens: 10, outputTokens: 1 }, 'error');
    log.add('llm/retry').add('llm/retry-started', {}, 5000);
    log.attempt({ inputTokens: 100, cacheReadTokens: 300, outputTokens: 40, reasoningTokens: 30 });
    log.tool('a', 70).tool('b', 30).add('tool/call', { callId: 'never-ends' }).end();
    const { own, toolMs, turnCount } = await read(hub, 's', log);
    expect(own).toMatchObject({
      requests: 2,
      failed: 1,
      input: 110,
      cacheRead: 300,
      output: 41,
      reasoning: 30,
    });
    expect(own).toMatchObject({ firstTokenMs: 400, firstTokenCount: 2, decodeTokens: 40, decodeMs: 800 });
    expect({ toolMs, turnCount }).toEqual({ toolMs: 100, turnCount: 1 });
  });

  test('counts an attempt that a plugin repeats without a word in the log', async () => {
    const log = new Log(embedded)
      .prompt()
      .attempt({ inputTokens: 1 }, 'error')
      .attempt({ inputTokens: 2 })
      .end();
    expect((await read(startHub(), 's', log)).own).toMatchObject({
      requests: 2,
      input: 3,
      firstTokenCount: 1,
    });
  });

  test('counts a Stop before the first token, but not one during a retry’s wait', async () => {
    const log = new Log(embedded).prompt().end().prompt().attempt(undefined, 'error').add('llm/retry').end();
    const hub = startHub();
    await read(hub, 's', log);
    expect((await allRows(hub)).map(({ outcome }) => outcome)).toEqual(['stopped', 'failed']);
  });

  test('forks do not count their parent again, in whichever order they are read', async () => {
    const parent = new Log(embedded).spend(1000);
    const fork = parent.fork().spend(200);
    const logs = [
      ['parent', parent.add('session/end-seed').spend(4), {}],
      ['fork', fork, { parentSessionId: 'parent' }],
      ['fork of fork', fork.fork().spend(30).add('session/end-seed').spend(30), { parentSessionId: 'fork' }],
    ];
    for (const order of ['012', '021', '102', '120', '201', '210']) {
      const hub = startHub();
      for (const index of order + order) await read(hub, ...logs[index]);
      expect(tokensByPart(await hub.report())).toEqual({ parent: 1004, fork: 200, 'fork of fork': 60 });
    }
  });

  test('two subagents in lockstep are two, and count towards their parent', async () => {
    const hub = startHub();
    await read(hub, 'parent', new Log(embedded).spend(1));
    const failing = () => new Log(embedded).prompt().attempt({ inputTokens: 10 }, 'error').end();
    await read(hub, 'a', failing(), { parentSessionId: 'parent', origin: 'subagent' });
    await read(hub, 'b', failing(), { parentSessionId: 'a', origin: 'subagent' });
    await read(hub, 'fork', new Log(embedded).spend(500), { parentSessionId: 'parent' });
    expect(await hub.session('parent')).toMatchObject({ own: { input: 1 }, withSubagents: { input: 21 } });
  });

  test('a compaction counts once, and leaves the context to be measured again', async () => {
    const hub = startHub();
    const log = new Log(embedded).spend(5).add('compaction/start');
    log
      .add('compaction/summary', { provider: 'p', model: 'm', usage: { inputTokens: 40_000 } }, 900)
      .add('compaction/end');
    await read(hub, 's', log);
    expect(await read(hub, 's', log)).toMatchObject({
      own: { input: 40_005 },
      context: { since: 'compacted' },
    });
    expect((await allRows(hub))[1]).toMatchObject({ purpose: 'compaction', model: 'm', durationMs: 900 });
  });

  test('the context keeps its last true value after an attempt that reports zeros', async () => {
    const log = new Log(embedded)
      .spend(200_000)
      .prompt()
      .attempt({ inputTokens: 0, outputTokens: 0 }, 'error')
      .end();
    const hub = startHub();
    expect((await read(hub, 's', log)).context).toEqual({
      tokens: 200_000,
      window: 1_000_000,
      since: 'unmeasured',
    });
    expect((await read(hub, 's', log.add('request/context', {}).spend(7))).context).toEqual({ tokens: 7 });
  });

  test.each([-5, 1.5, 1e21, '12', {}, Number.NaN])('the figure %s spoils nothing else', async (odd) => {
    const log = new Log(embedded)
      .spend(1)
      .prompt()
      .attempt({ inputTokens: odd, outputTokens: 20 })
      .end()
      .spend(300);
    expect((await read(startHub(), 's', log)).own).toMatchObject({
      requests: 3,
      input: 301,
      output: 20,
      unreported: 1,
    });
  });

  test('events with any data at all do not stop the count', async () => {
    const types = [
      ...new Set(
        new Log(embedded)
          .spend(1)
          .tool('a', 1)
          .events.map(({ type }) => type),
      ),
      'compaction/summary',
    ];
    const junk = fc.array(fc.tuple(fc.constantFrom(...types), fc.jsonValue()), { maxLength: 20 });
    const property = fc.asyncProperty(junk, async (events) => {
      const log = new Log(embedded).spend(1);
      for (const [type, data] of events) log.add(type, data);
      expect((await read(startHub(), 's', log.spend(2))).own.input).toBe(3);
    });
    await fc.assert(property, SEED);
  });

  test('reading a log as it grows gives the rows of reading it whole', async () => {
    const whole = new Log(embedded)
      .spend(1)
      .prompt()
      .attempt({ inputTokens: 2 }, 'error')
      .add('llm/retry-started', {}, 9);
    whole.attempt({ inputTokens: 3 }).tool('a', 5).tool('b', 6).end().spend(4);
    const cold = startHub();
    await read(cold, 's', whole);
    const expected = await allRows(cold);
    const property = fc.asyncProperty(fc.array(fc.nat(whole.events.length)), async (cuts) => {
      const hub = startHub();
      for (const length of [...cuts.sort((a, b) => a - b), Infinity])
        await read(hub, 's', Object.assign(new Log(), { events: whole.events.slice(0, length) }));
      expect(await allRows(hub)).toEqual(expected);
    });
    await fc.assert(property, SEED);
  });
});

test('a host that lost the end of a log and wrote on has both ends counted', async () => {
  const hub = startHub();
  const log = new Log().spend(1);
  const kept = log.events.length;
  await read(hub, 's', log.spend(20));
  log.events.length = kept;
  expect((await read(hub, 's', log.spend(300).spend(4000))).own.input).toBe(4321);
});

test('a session of more rows than one message takes is counted whole', async () => {
  const log = new Log(true);
  for (let turn = 0; turn < 2100; turn++) log.prompt().attempt({ inputTokens: 1 }).tool('a', 1).end();
  expect(await read(startHub(), 's', log)).toMatchObject({ own: { input: 2100 }, toolMs: 2100 });
});

test('a reply parsed in slices is what JSON.parse gives', async () => {
  const tricky = fc.oneof(
    fc.jsonValue({ maxDepth: 4 }),
    fc.string({ unit: fc.constantFrom(...'"\\[]{}文') }),
  );
  const property = fc.asyncProperty(fc.array(tricky), fc.nat(2), async (events, indent) => {
    const text = JSON.stringify({ result: { value: { events, more: [events] } } }, null, indent);
    expect(await parseReply(text, 0)).toEqual(JSON.parse(text));
    await expect(parseReply(text.slice(0, text.length / 2), 0)).rejects.toThrow(SyntaxError);
  });
  await fc.assert(property, { seed: 6 });
});

test('a reply that dsh discards and asks for again is two requests, neither stopped', async () => {
  const hub = startHub();
  const log = new Log(true)
    .prompt()
    .attempt({ inputTokens: 1 }, 'max-tokens')
    .attempt({ inputTokens: 2 })
    .end();
  expect((await read(hub, 's', log)).own).toMatchObject({ requests: 2, input: 3 });
  expect((await allRows(hub)).map(({ outcome }) => outcome)).toEqual(['ok', 'ok']);
});
