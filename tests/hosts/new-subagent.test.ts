import { expect, onTestFinished, test, vi } from 'vitest';
import { delegate } from '../support/companion.ts';
import { NO_BALANCE, OK, runTurn } from '../support/faults.ts';
import { startRig } from '../support/inbox-rig.ts';
import { startHost } from '../support/stage.ts';

test('a subagent that was listed before its mode was logged gets its card', async () => {
  const [host, rig] = [await startHost('current'), startRig()];
  const dropProjections = (frame) => (frame.value?.type === 'projection' ? undefined : frame);
  await rig.openTab(host, undefined, dropProjections);
  const plainFetch = fetch;
  let hasListedChild = false;
  const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
    const response = await plainFetch(url, init);
    if (hasListedChild || !String(url).endsWith('session/list')) return response;
    const reply = await response.json();
    const child = reply.result.value.items.find(({ origin }) => origin === 'subagent');
    if (child) [child.projections.values.subagent, hasListedChild] = [null, true];
    return Response.json(reply);
  });
  onTestFinished(() => spy.mockRestore());

  const prompt = host.provider.script('Child prompt', NO_BALANCE);
  await runTurn(host, 'Parent', delegate(prompt, false, 'Child task'), OK);
  await expect.poll(() => rig.cards()).toMatchObject([{ title: 'Child task', failure: { status: 402 } }]);
  expect(hasListedChild).toBe(true);
});
