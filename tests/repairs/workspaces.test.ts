import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { currentWorld } from '../../testbed/sim/current.ts';
import { pinnedFile } from '../../testbed/stand-in/pinned.ts';

const BUNDLE = new Script(`
  __ModuleLoader__.load = (entry) => { globalThis.workspaceEntry = entry };
  ${readFileSync(pinnedFile('dsh-api-workspace-controller/lib/client.js'), 'utf8')}`);

/** dsh's real workspace model, still loading. Its stream is played by the test. */
async function start(lifeline) {
  const world = await currentWorld({ lifeline, roundTripMs: 2 });
  onTestFinished(world.close);
  world.tab.run(BUNDLE);
  const { workspaceEntry, root } = world.tab.window;
  const { ClientWorkspaceModel } = workspaceEntry.factory(() => ({
    Service: class {},
    isRemoteFailure: () => false,
  }));
  const model = new ClientWorkspaceModel({});
  root.provide('workspaces', { list: model });
  return { world, model };
}

async function afterAThrow(lifeline) {
  const { world, model } = await start(lifeline);
  expect(() => model.handleStreamFailure('a bad frame')).toThrow();
  world.tab.window.dispatchEvent(Object.assign(new Event('unhandledrejection'), { reason: 'a bad frame' }));
  await world.pass(2000);
  return { world, state: model.getSnapshot().state };
}

test('D11: without the extension, a local throw in the workspace stream leaves it loading', async () => {
  expect((await afterAThrow(false)).state).toBe('loading');
});

test('D11: with it, the view is released and the user is told the cause', async () => {
  const { world, state } = await afterAThrow(true);
  expect(state).toBe('error');
  expect(world.status().notices).toMatchObject([
    { kind: 'view-failed', message: 'a bad frame', canRetry: false },
  ]);
});

test('a view that is busy with no throw is left alone until dsh’s own time limit has passed', async () => {
  const { world, model } = await start(true);
  await world.pass(31_000);
  expect(model.getSnapshot().state).toBe('loading');
  await world.pass(10_000);
  expect(model.getSnapshot().state).toBe('error');
  expect(world.status().notices).toMatchObject([{ kind: 'view-failed', code: 'workspaces' }]);
});

test('someone else’s throw does not fail a view whose request is still under way', async () => {
  const { world, model } = await start(true);
  world.network.pauseHost(3000);
  world.tab.window.fetch('/');
  world.tab.window.dispatchEvent(
    Object.assign(new Event('unhandledrejection'), { reason: 'another plugin' }),
  );
  await world.pass(2900);
  expect(model.getSnapshot().state).toBe('loading');
});
