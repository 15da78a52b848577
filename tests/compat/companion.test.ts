import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { sendContinue } from '../../lib/dsh/requests/commands.ts';
import { readFacts } from '../../lib/dsh/usage-log.ts';
import { stretchesOf } from '../../lib/usage/reading.ts';
import { archiveSession, readSettings, runCommand, selectModel } from '../../testbed/dsh/commands.ts';
import { poll } from '../../testbed/poll.ts';
import {
  delegate,
  FLASH,
  gapsOf,
  getConversation,
  OK,
  OTHER,
  PRO,
  status,
  useCompanionHost,
} from '../support/companion.ts';
import { converse } from '../support/stage.ts';

/** The provider notes a request a moment after the host lets it go, and that moment varies. */
const NOTING_MS = 150;

const rig = useCompanionHost();
const models = (sessionId) => rig.calls(sessionId).map(({ model }) => model);
const pick = (sessionId, route) => selectModel(rig.dsh, sessionId, route);
/** The model that serves the session's next prompt. */
async function findNextModel(sessionId) {
  await converse(rig.dsh, sessionId, `Which model, ${sessionId}?`, OK);
  return models(sessionId).at(-1);
}
const listUserTexts = async (sessionId) =>
  (await rig.dsh.events(sessionId))
    .filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
    .map(({ data }) => data.content[0].text);
const readFileTool = { kind: 'tool', name: 'read', args: { file_path: 'nothing.txt' } };

describe('Companion: holds, Retry and Give up', () => {
  test.each([
    ['a bad key', status(401), 1],
    ['no balance', status(402), 1],
    ['an invalid request', status(400), 1],
    ['a cut stream', { kind: 'cut', how: 'clean' }, 1],
    ['a long Retry-After', status(429, { retryAfterSeconds: 30 }), 1],
    ["a server fault, after dsh's own retries", status(500), 6],
  ])('takes %s, and Retry resends the same request', async (_name, fault, attempts) => {
    const sessionId = await rig.start(...Array(attempts + 1).fill(fault), OK);
    const first = await rig.held(sessionId);
    expect(first.attempts).toHaveLength(attempts);
    expect(await rig.decide(first, 'retry')).toBe('accepted');
    await rig.decide(await rig.held(sessionId, first), 'retry');
    expect(await rig.ending(sessionId)).toBe('completed');
    expect(rig.calls(sessionId)).toHaveLength(attempts + 2);
    expect(new Set(rig.calls(sessionId).map(getConversation)).size).toBe(1);
  });

  test('is not made while holding is off', async () => {
    await rig.configure({ hold: false });
    expect(await rig.ending(await rig.start(status(402)))).toBe('error');
  });

  test('leaves an overflow to compaction first', async () => {
    const sessionId = await rig.dsh.createSession('Long');
    for (const turn of [1, 2]) {
      await converse(rig.dsh, sessionId, `Long ${turn}`, { kind: 'text', text: 'wordiness'.repeat(4000) });
    }
    const overflow = status(400, { message: "This model's maximum context length is 1000 tokens." });
    await converse(rig.dsh, sessionId, 'One more', overflow, OK);
    expect(await rig.ending(sessionId)).toBe('completed');
    expect(rig.dsh.provider.calls.filter(({ purpose }) => purpose === 'compaction')).toHaveLength(1);
    expect((await rig.client.call('journal', {})).calls).toEqual([]);
  });

  test('counts one decision of many, and tells the others that it is settled', async () => {
    const sessionId = await rig.start(status(402));
    const hold = await rig.held(sessionId);
    const replies = await Promise.all([1, 2, 3, 4].map(() => rig.decide(hold, 'give-up')));
    expect(replies.sort()).toEqual(['accepted', 'settled', 'settled', 'settled']);
    expect(await rig.decide(hold, 'retry', PRO)).toBe('settled');
    expect(await rig.ending(sessionId)).toBe('error');
    expect([models(sessionId), await findNextModel(sessionId)]).toEqual([[FLASH.model], FLASH.model]);
  });

  test('in a group is retried in turn, up to one that fails again', async () => {
    const sessions = [];
    for (const next of [OK, OK, status(402), OK]) sessions.push(await rig.start(status(402), next));
    const holds = await Promise.all(sessions.map((sessionId) => rig.held(sessionId)));
    await rig.client.call('retryInTurn', { ids: holds.map(({ id }) => id) });
    await rig.held(sessions[2], holds[2]);
    await expect.poll(() => rig.state.holds.map(({ isQueued }) => isQueued)).toEqual([false, false]);
    expect(sessions.map((sessionId) => rig.calls(sessionId).length)).toEqual([2, 2, 2, 1]);
  });

  test('shows no key that the provider quoted', async () => {
    const message = 'Bad header: sk-abcdef1234567890abcdef';
    for (const code of [400, 401]) await rig.held(await rig.start(status(code, { message })));
    expect(JSON.stringify(rig.state)).not.toContain('abcdef1234567890');
  });

  test.each([
    ['Stop', (sessionId) => rig.dsh.cancel(sessionId)],
    ['archiving the session', (sessionId) => archiveSession(rig.dsh, sessionId)],
  ])('is released by %s', async (_name, release) => {
    const sessionId = await rig.start(status(402));
    const hold = await rig.held(sessionId);
    await release(sessionId);
    await expect.poll(() => rig.state.holds).toEqual([]);
    expect(await rig.ending(sessionId)).toBe('aborted');
    expect(await rig.decide(hold, 'retry')).toBe('settled');
  });

  test.each([false, true])(
    "of a subagent is released by its parent's Stop (background: %s)",
    async (flag) => {
      const parent = await rig.start(delegate(rig.script(status(402)), flag), { kind: 'silence' });
      const hold = await rig.held(parent);
      expect(hold.ancestors).toEqual([parent]);
      await rig.dsh.cancel(parent);
      await expect.poll(() => rig.state.holds).toEqual([]);
      expect(rig.calls(hold.sessionId)).toHaveLength(1);
    },
  );
});

describe('Companion: another model on a hold', () => {
  test('serves that session only, and for good', async () => {
    const sessionId = await rig.dsh.createSession('Picked');
    await pick(sessionId, FLASH);
    const readDefault = async () => (await readSettings(rig.dsh, 'agent-default-model')).value;
    const before = await readDefault();
    await rig.dsh.prompt(sessionId, rig.script(status(402), OK));
    const hold = await rig.held(sessionId);
    await expect(rig.decide(hold, 'retry', { provider: 'nobody', model: 'x' })).rejects.toThrow(
      /nobody|available model/,
    );
    await rig.decide(hold, 'retry', PRO);
    await rig.dsh.idle(sessionId);
    await converse(rig.dsh, sessionId, 'And then?');
    expect(models(sessionId)).toEqual([FLASH.model, PRO.model, PRO.model]);
    expect(await readDefault()).toEqual(before);
    const other = await rig.start(OK);
    await rig.dsh.idle(other);
    expect(models(other)).toEqual([FLASH.model]);
  });

  test('adds no message, and goes ahead of a queued prompt', async () => {
    const sessionId = await rig.start(status(402), OK);
    const hold = await rig.held(sessionId);
    const [prompt, queued] = [...(await listUserTexts(sessionId)), rig.script(OK)];
    await rig.dsh.prompt(sessionId, queued);
    await rig.decide(hold, 'retry', PRO);
    await expect.poll(() => models(sessionId)).toEqual([FLASH.model, PRO.model, PRO.model]);
    expect(await rig.ending(sessionId)).toBe('completed');
    expect(await listUserTexts(sessionId)).toEqual([prompt, queued]);
    expect(rig.calls(sessionId).map((call) => getConversation(call).includes(queued))).toEqual([
      false,
      false,
      true,
    ]);
  });

  test('is booked under the model that served each request', async () => {
    const sessionId = await rig.start(status(402), status(401), OK);
    const hold = await rig.held(sessionId);
    await rig.decide(hold, 'retry', PRO);
    await rig.decide(await rig.held(sessionId, hold), 'retry', OTHER);
    await expect.poll(() => models(sessionId)).toEqual([FLASH.model, PRO.model, OTHER.model]);
    await rig.dsh.idle(sessionId);
    const { adapter } = rig.client;
    const session = (await adapter.listSessions()).find((row) => row.sessionId === sessionId);
    const [{ rows }] = stretchesOf((await readFacts(adapter, session, undefined)).facts);
    expect(rows.map(({ model }) => model)).toEqual(models(sessionId));
  });

  test.each([false, true])('finishes the work of a subagent (background: %s)', async (isInBackground) => {
    const answer = { kind: 'text', text: 'The figures add up.' };
    const parent = await rig.start(delegate(rig.script(status(402), answer), isInBackground), OK);
    const hold = await rig.held(parent);
    await rig.decide(hold, 'retry', PRO);
    await expect.poll(() => rig.calls(parent).at(-1).body).toContain(answer.text);
    expect(models(hold.sessionId)).toEqual([FLASH.model, PRO.model]);
    expect(rig.calls(parent).filter(({ body }) => body.includes('Scripted HTTP 402'))).toEqual([]);
  });

  test('keeps a goal going', async () => {
    const sessionId = await rig.start(OK, status(402), OK, { kind: 'silence' });
    await rig.dsh.idle(sessionId);
    await runCommand(rig.dsh, sessionId, '/goal Ship the cart');
    await rig.decide(await rig.held(sessionId), 'retry', PRO);
    await expect.poll(() => models(sessionId)).toEqual([FLASH.model, FLASH.model, PRO.model, PRO.model]);
  });
});

describe('Companion: the timeout of a hold', () => {
  test('gives up after ten minutes by default', async () => {
    const { time, timeout } = await rig.held(await rig.start(status(402)));
    expect([Math.round((timeout.at - time) / 1000), timeout.action]).toEqual([600, 'give-up']);
    await rig.configure({ timeoutSeconds: 0 });
    await expect.poll(() => rig.state.holds[0].timeout).toBeUndefined();
  });

  test('retries a passing fault, after its Retry-After, and gives up the others', async () => {
    await rig.configure({ timeoutSeconds: 1, timeoutAction: 'retry' });
    const faults = [status(429, { retryAfterSeconds: 2 }), status(401), status(402), status(400)];
    const sessions = await Promise.all(faults.map((fault) => rig.start(fault, OK)));
    expect(await Promise.all(sessions.map(rig.ending))).toEqual(['completed', 'error', 'error', 'error']);
    expect(sessions.map((sessionId) => rig.calls(sessionId).length)).toEqual([2, 1, 1, 1]);
    expect(gapsOf(rig.calls(sessions[0]))[0]).toBeGreaterThanOrEqual(2000);
    expect(rig.state.ended).toContainEqual({ sessionId: sessions[1], turn: 1, by: 'timeout' });
  });

  test('does not count time in which the host is suspended', async () => {
    await rig.configure({ timeoutSeconds: 3 });
    const sessionId = await rig.start(status(402));
    const hold = await rig.held(sessionId);
    process.kill(rig.dsh.pid, 'SIGSTOP');
    await sleep(3500);
    process.kill(rig.dsh.pid, 'SIGCONT');
    const moved = await poll('the clock to move', () =>
      rig.state.holds.find(({ timeout }) => timeout.at > hold.timeout.at + 3000),
    );
    expect(moved.id).toBe(hold.id);
    expect(await rig.ending(sessionId)).toBe('error');
  });
});

describe('Companion: the retry count', () => {
  test.each([0, 2, 8])("of %i outranks the provider's five", async (retryCount) => {
    await rig.configure({ retryCount });
    const sessionId = await rig.start(status(500));
    const hold = await rig.held(sessionId);
    expect(rig.calls(sessionId)).toHaveLength(retryCount + 1);
    expect(hold.automatic.used).toBe(Math.max(0, retryCount - 5));
  });

  test('does not retry what dsh never retries', async () => {
    await rig.configure({ retryCount: 3 });
    const sessionId = await rig.start({ kind: 'cut', how: 'clean' });
    await rig.held(sessionId);
    expect(rig.calls(sessionId)).toHaveLength(1);
  });

  test('waits out a Retry-After that dsh would give up on', async () => {
    await rig.configure({ retryCount: 1 });
    const sessionId = await rig.start(status(429, { retryAfterSeconds: 2 }), OK);
    await expect.poll(() => rig.state.waits).toMatchObject([{ sessionId, reason: 'retry-after' }]);
    expect(await rig.ending(sessionId)).toBe('completed');
    expect(gapsOf(rig.calls(sessionId))[0]).toBeGreaterThanOrEqual(2000);
  });
});

describe('Companion: pacing', () => {
  test('spaces automatic retries, manual ones and later steps', async () => {
    await rig.configure({ intervalMs: 400 });
    const sessionId = await rig.start(status(500), status(402), readFileTool, OK);
    await rig.decide(await rig.held(sessionId), 'retry');
    await rig.dsh.idle(sessionId);
    expect(gapsOf(rig.calls(sessionId)).map((gap) => gap >= 400)).toEqual([true, true, true]);
  });

  test("lets a session's first request go, shows the next one waiting, and ends that on Stop", async () => {
    await rig.configure({ intervalMs: 600_000 });
    const sessionId = await rig.start(readFileTool, OK);
    await expect.poll(() => rig.state.waits).toMatchObject([{ sessionId, reason: 'interval' }]);
    await rig.dsh.cancel(sessionId);
    expect(await rig.ending(sessionId)).toBe('aborted');
    await expect.poll(() => rig.state.waits).toEqual([]);
    expect(rig.calls(sessionId)).toHaveLength(1);
  });

  test("shares a provider's limit in turns among sessions and subagents", async () => {
    const child = rig.script(readFileTool, readFileTool, OK);
    // At one a minute, all but the first queue up before any goes out.
    await rig.configure({ rateLimit: { provider: FLASH.provider, perMinute: 1 } });
    const from = rig.dsh.provider.calls.length;
    const busy = [readFileTool, readFileTool, OK];
    const sessions = [
      await rig.start(delegate(child, false), OK),
      await rig.start(...busy),
      await rig.start(...busy),
    ];
    await expect.poll(() => rig.state.waits.length).toBeGreaterThanOrEqual(3);
    await rig.configure({ rateLimit: { provider: FLASH.provider, perMinute: 150 } });
    const listCalls = () => rig.dsh.provider.calls.slice(from + 1);
    // Where subagents run in the background, the parent makes more requests.
    await expect.poll(() => listCalls().filter((call) => call.sessionId !== sessions[0])).toHaveLength(9);
    await Promise.all(sessions.map(rig.dsh.idle));
    const calls = listCalls();
    expect(calls.at(-1).time - calls[0].time).toBeGreaterThan((calls.length - 1) * 400 - 4 * NOTING_MS);
    const senders = calls.map(({ sessionId }) => sessionId);
    const contested = senders.slice(0, senders.lastIndexOf(sessions[2]) + 1);
    expect(new Set(contested).size).toBeGreaterThanOrEqual(3);
    expect(contested.filter((sender, index) => sender === contested[index + 1])).toEqual([]);
  });
});

describe('Companion: fallbacks', () => {
  test('serves the rest of the turn, is announced, and leaves the next turn to the own route', async () => {
    await rig.configure({ fallbacks: [{ provider: 'nobody', model: 'x' }, OTHER, PRO] });
    const sessionId = await rig.start(status(402), status(401), readFileTool, OK);
    expect(await rig.ending(sessionId)).toBe('completed');
    await converse(rig.dsh, sessionId, 'And then?');
    expect(models(sessionId)).toEqual([FLASH, OTHER, PRO, PRO, FLASH].map(({ model }) => model));
    expect(rig.state.fallbacks).toMatchObject([
      { sessionId, from: FLASH, to: PRO, failure: { status: 402 } },
    ]);
    await rig.client.call('acknowledge', rig.state.fallbacks[0]);
    await expect.poll(() => rig.state.fallbacks).toEqual([]);
  });

  test('is tried once, and then the own route is held', async () => {
    await rig.configure({ fallbacks: [PRO] });
    const sessionId = await rig.start(status(402));
    const hold = await rig.held(sessionId);
    expect(hold.route).toEqual(FLASH);
    await rig.decide(hold, 'retry');
    await rig.held(sessionId, hold);
    expect(models(sessionId)).toEqual([FLASH.model, PRO.model, FLASH.model]);
  });

  test('is not for other faults', async () => {
    await rig.configure({ fallbacks: [PRO] });
    const sessionId = await rig.start(status(400));
    await rig.held(sessionId);
    expect(models(sessionId)).toEqual([FLASH.model]);
  });

  test.each([OTHER, FLASH])('that answers late leaves a pick of $model standing', async (route) => {
    await rig.configure({ fallbacks: [PRO], intervalMs: 600_000 });
    const sessionId = await rig.start(status(402), readFileTool, OK);
    await expect.poll(() => rig.state.waits.length).toBe(1);
    await pick(sessionId, route);
    await rig.configure({ intervalMs: 0 });
    await rig.dsh.idle(sessionId);
    await findNextModel(sessionId);
    expect(models(sessionId)).toEqual([FLASH, PRO, route, route].map(({ model }) => model));
    await pick(sessionId, FLASH);
  });
});

describe('Companion: the cap on automatic attempts', () => {
  test('with everything automatic on and a provider that always fails, requests stop at the cap', async () => {
    const everything = {
      retryCount: 100,
      timeoutSeconds: 1,
      timeoutAction: 'retry',
      fallbacks: [PRO, OTHER],
    };
    await rig.configure({ ...everything, turnCap: 2 });
    const faults = [
      status(500),
      status(402),
      status(429, { retryAfterSeconds: 1 }),
      { kind: 'cut', how: 'clean' },
    ];
    const mixed = await rig.start(faults[3], faults[1], faults[2]);
    const sessions = [mixed, ...(await Promise.all(faults.map((fault) => rig.start(fault))))];
    expect(new Set(await Promise.all(sessions.map(rig.ending)))).toEqual(new Set(['error']));
    // A server fault also gets the five retries that dsh makes without the companion.
    expect(sessions.map((sessionId) => rig.calls(sessionId).length)).toEqual([3, 8, 3, 3, 3]);
  });

  test("a Continue shares its turn's cap, and a prompt of the user's starts afresh", async () => {
    await rig.configure({ hold: false, retryCount: 6, turnCap: 2 });
    const sessionId = await rig.start(status(500));
    await rig.dsh.idle(sessionId);
    const collectRequests = async (send) => {
      const before = rig.calls(sessionId).length;
      await send();
      await rig.dsh.idle(sessionId);
      return rig.calls(sessionId).length - before;
    };
    expect(await collectRequests(() => rig.dsh.prompt(sessionId, rig.script(status(500))))).toBe(7);
    expect(await collectRequests(() => sendContinue(rig.client.adapter, { sessionId }, 0, false))).toBe(6);
    await expect.poll(() => rig.state.ended).toContainEqual({ sessionId, turn: 3, by: 'attempts' });
  });
});
