import { listSessions, runCommand } from '../../testbed/dsh/commands.ts';
import { seededRandom } from '../../testbed/link.ts';
import { poll } from '../../testbed/poll.ts';
import { converse } from '../support/stage.ts';

const text = (words = 'Here is the answer, in a few words.') => ({ kind: 'text', text: words });
const FILLER = 'Filler text that gives a compaction something to take away. '.repeat(120);

/** The provider's own count, in the ledger's terms. */
export function providerCount(calls) {
  const sum = (figure) => calls.reduce((total, { usage }) => total + (usage ? figure(usage) : 0), 0);
  return {
    requests: calls.length,
    input: sum(({ prompt, cached = 0 }) => prompt - cached),
    cacheRead: sum(({ cached = 0 }) => cached),
    cacheWrite: 0,
    output: sum(({ completion }) => completion),
  };
}

export const loggedCalls = (host) => host.provider.calls.filter(({ purpose }) => purpose !== 'title');

/** Every kind of turn, twice, in an order and in sessions that the seed decides. `between` runs after each. */
export async function runWorkload(host, sessions, seed, between = async (_step) => {}) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  let prompts = 0;
  const turn = (id, ...replies) => converse(host, id, `Prompt ${seed}.${++prompts} ${FILLER}`, ...replies);

  const actions = {
    tool: (id) => turn(id, { kind: 'tool', name: 'read', args: { file_path: 'missing.txt' } }, text()),
    retries: (id) =>
      turn(id, { kind: 'status', status: 500 }, { kind: 'empty' }, { kind: 'cut', how: 'reset' }, text()),
    failure: (id) =>
      turn(id, pick([{ kind: 'status', status: 402 }, { kind: 'cut', how: 'clean' }, { kind: 'empty' }])),
    async stop(id) {
      const prompt = `Stop this, ${seed}.${++prompts}`;
      const reply = pick([{ kind: 'silence' }, { ...text(), until: new Promise(() => {}) }]);
      await host.prompt(id, host.provider.script(prompt, reply));
      await poll('the request', () => loggedCalls(host).some(({ body }) => body.includes(prompt)));
      await host.cancel(id);
      await host.idle(id);
    },
    async fork(id) {
      await turn(id, text());
      sessions.push(await host.fork(id));
      await turn(sessions.at(-1), text());
    },
    async subagent(id) {
      const prompt = host.provider.script(`Child task ${seed}.${++prompts}`, { kind: 'empty' }, text());
      const args = { description: 'A child', prompt, run_in_background: false };
      await turn(id, { kind: 'tool', name: 'subagent', args }, text());
      // A subagent may run in the background, and then wakes its parent.
      await poll(
        'every session to be idle',
        async () => !(await listSessions(host)).some(({ running }) => running),
      );
    },
    // The stand-in host has no compaction.
    ...(host.home && {
      async compaction(id) {
        await turn(id, text());
        await turn(id, text());
        await runCommand(host, id, '/compact');
      },
    }),
  };

  const steps = [...Object.values(actions), ...Object.values(actions)].map((action) => ({
    action,
    order: random(),
  }));
  for (const [index, { action }] of steps.sort((a, b) => a.order - b.order).entries()) {
    await action(pick(sessions));
    await between(index);
  }
}
