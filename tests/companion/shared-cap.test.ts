import { expect, test } from 'vitest';
import { Hook } from '../../companion/hooks.ts';
import { startRequests } from '../../companion/requests/index.ts';
import { DEFAULT_SETTINGS } from '../../lib/companion/settings.ts';
import { Emitter } from '../../lib/util/emitter.ts';

const ROUTE = { provider: 'p', model: 'm' };
const CONTINUE = 'lifeline-1';
const TYPED = 'typed-1';

/** The request hooks on a stand-in for dsh, whose own policy allows no retry, so that each one is the companion's. */
function startHost(settings) {
  const hooks = {};
  const lifetime = new AbortController().signal;
  const requests = startRequests({
    ctx: { on: (name, hook) => Object.assign(hooks, { [name]: hook }), inject: () => {}, get: () => {} },
    settings: { value: { ...DEFAULT_SETTINGS, hold: false, ...settings }, changed: new Emitter() },
    changed: new Emitter(),
    lifetime,
    turnEndings: new Emitter(),
    hook: (id) => new Hook(id, () => {}),
  });
  const session = { id: 'a', seq: 1, header: {} };
  let turn = 0;

  /** Runs a turn whose every request fails with `code`, or none does, and counts the requests. */
  async function run(rpcId, code?) {
    const { signal } = new AbortController();
    const step = { agent: { session }, turn: ++turn, step: 1, signal, provider: ROUTE.provider };
    hooks['agent/inbox/claimed']({ agent: step.agent, message: { source: { kind: 'user', rpcId } } });
    let sent = 0;
    for (let goesOn = true; goesOn; sent++) {
      await hooks['agent/request'](step, async () => ROUTE);
      const retryPolicy = { mode: 'normal', maxRetries: 0, retryableCodes: ['SERVER'], maxDelayMs: 1 };
      const failed = { ...step, failure: { code }, retryPolicy };
      const byDsh = async () => (failed.retryPolicy?.maxRetries ? { kind: 'retry' } : undefined);
      goesOn = code && (await hooks['agent/request-error'](failed, byDsh));
    }
    hooks['agent/status']({ agent: step.agent, status: 'idle' });
    return sent;
  }
  return { run, endedTurns: () => requests.state().ended.map(({ turn }) => turn) };
}

test('each Continue counts against the cap of the turn that it continues', async () => {
  const { run, endedTurns } = startHost({ retryCount: 100, turnCap: 5 });
  const sent = [
    await run(TYPED, 'STREAM_CLOSED'),
    await run(CONTINUE, 'STREAM_CLOSED'),
    await run(CONTINUE, 'SERVER'),
  ];
  expect([sent, endedTurns()]).toEqual([[1, 1, 4], [3]]);
});

test('auto-continue may use what the companion has left of the cap, and no more', async () => {
  const { run, endedTurns } = startHost({ retryCount: 2, turnCap: 3 });
  expect([await run(TYPED, 'SERVER'), endedTurns()]).toEqual([3, []]);
  expect([await run(CONTINUE, 'SERVER'), endedTurns()]).toEqual([1, [2]]);
});

test('a prompt, a completed turn, and a Continue that only the user can have sent each start afresh', async () => {
  const { run } = startHost({ retryCount: 100, turnCap: 5 });
  await run(TYPED, 'STREAM_CLOSED');
  expect([await run(TYPED, 'SERVER'), await run(CONTINUE, 'SERVER')]).toEqual([6, 6]);
  await run(TYPED, 'STREAM_CLOSED');
  await run(CONTINUE);
  expect(await run(CONTINUE, 'SERVER')).toBe(6);
});
