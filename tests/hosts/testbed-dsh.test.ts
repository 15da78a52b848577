import { afterAll, describe, expect, test } from 'vitest';
import { startDsh } from '../../testbed/dsh/index.ts';
import { REMOTE_NAME } from '../../testbed/net.ts';

const dsh = await startDsh({ fastRetries: true, trustedHosts: [REMOTE_NAME] });
afterAll(() => dsh.close());

async function runTurn(...replies) {
  const sessionId = await dsh.createSession();
  await dsh.prompt(sessionId, dsh.provider.script(`Work on ${sessionId}`, ...replies));
  await dsh.idle(sessionId);
  return sessionId;
}
const dataOf = async (sessionId, type) =>
  (await dsh.events(sessionId)).filter((event) => event.type === type).map((event) => event.data);
const callsOf = (sessionId, purpose) =>
  dsh.provider.calls.filter((call) => call.sessionId === sessionId && call.purpose === purpose);

describe('the scripted provider, as real dsh sees it', () => {
  test.each([
    [{ kind: 'status', status: 401 }, 'AUTH', 1],
    [{ kind: 'status', status: 429, retryAfterSeconds: 30 }, 'RATE_LIMIT', 1],
    [{ kind: 'status', status: 500 }, 'SERVER', 6],
    [{ kind: 'cut', how: 'clean' }, 'STREAM_CLOSED', 1],
    [{ kind: 'cut', how: 'reset' }, 'TRANSPORT', 6],
    [{ kind: 'refuse' }, 'TRANSPORT', 6],
    [{ kind: 'empty' }, 'EMPTY_RESPONSE', 6],
  ])('%j fails the turn with %s after %i calls', async (reply, code, calls) => {
    const sessionId = await runTurn(reply);
    expect(await dataOf(sessionId, 'turn/end')).toMatchObject([{ reason: { error: { code } } }]);
    expect(callsOf(sessionId, 'chat')).toHaveLength(calls);
  });

  test('replies come in order, and usage is logged as reported', async () => {
    const usage = { prompt: 1000, cached: 800, completion: 50, reasoning: 20 };
    const sessionId = await runTurn(
      { kind: 'status', status: 503 },
      { kind: 'text', text: 'All done.', usage },
    );
    expect(await dataOf(sessionId, 'assistant/message')).toMatchObject([
      { usage: { inputTokens: 200, cacheReadTokens: 800, outputTokens: 50, reasoningTokens: 20 } },
    ]);
    expect(callsOf(sessionId, 'chat').map((call) => call.usage)).toEqual([undefined, usage]);
    const [retry] = await dataOf(sessionId, 'llm/retry');
    expect(retry.delayMs).toBeLessThan(25);
  });

  test('title and compaction calls are answered and told apart', async () => {
    const sessionId = await runTurn({ kind: 'text', text: 'A long answer. '.repeat(300) });
    await dsh.prompt(sessionId, 'Go on');
    await dsh.idle(sessionId);
    await dsh.call('commands/execute', { args: { agentId: sessionId, line: '/compact', images: [] } });
    await expect.poll(() => dataOf(sessionId, 'compaction/summary')).toHaveLength(1);
    expect((await dataOf(sessionId, 'session/title')).at(-1).title).toBe(`Work on ${sessionId}`);
    const calls = ['chat', 'title', 'compaction'].map((purpose) => callsOf(sessionId, purpose));
    expect(calls.map(({ length }) => length)).toEqual([2, 1, 1]);
    expect(new Set(calls.flat().map((call) => call.usage.prompt)).size).toBe(4);
  });

  test.each([{ kind: 'silence' }, { kind: 'text', text: 'one two', until: new Promise(() => {}) }])(
    'a held $kind reply runs until Stop, and reports no usage',
    async (reply) => {
      const sessionId = await dsh.createSession();
      await dsh.prompt(sessionId, dsh.provider.script(`Hold ${sessionId}`, reply));
      await expect.poll(() => callsOf(sessionId, 'chat')).toHaveLength(1);
      await dsh.cancel(sessionId);
      await dsh.idle(sessionId);
      expect(await dataOf(sessionId, 'turn/end')).toMatchObject([{ reason: { kind: 'aborted' } }]);
      expect(callsOf(sessionId, 'chat')[0].usage).toBeUndefined();
    },
  );
});

test('sessions and their forks outlive a restart on the same port', async () => {
  const fork = await dsh.fork(await runTurn({ kind: 'text', text: 'Kept.' }));
  await dsh.stop();
  await expect(dsh.events(fork)).rejects.toThrow('fetch failed');
  await dsh.start();
  expect(JSON.stringify(await dataOf(fork, 'assistant/message'))).toContain('Kept.');
  await expect(dsh.cancel('session-none')).rejects.toThrow('session-not-found');
});
