import { describe, expect, onTestFinished, test } from 'vitest';
import { currentWorld } from '../../testbed/sim/current.ts';

/** A stand-in for the subagent card, which shows its controller's flags and offers no way to change them. */
async function withCard(slot, state) {
  const world = await currentWorld({ lifeline: true, roundTripMs: 2 });
  onTestFinished(world.close);
  const card = {
    options: { id: 'subagent' },
    inject: () => ({ hooks: { card: { getSnapshot: () => state } } }),
  };
  world.tab.window.root.provide('slots', { entries: (name) => (name === slot ? [card] : []) });
  return world;
}

const throwIn = (world, reason) =>
  world.tab.window.dispatchEvent(Object.assign(new Event('unhandledrejection'), { reason }));

describe.each(['settings.plugin.item', 'plugins.item'])('a card in %s', (slot) => {
  test('D12: whose list of models stays loading after a throw is reported with the cause', async () => {
    const world = await withCard(slot, { catalogStatus: 'loading' });
    throwIn(world, 'a bad catalogue');
    await world.pass(2000);
    expect(world.status().notices).toMatchObject([
      { kind: 'view-failed', code: 'settings: subagent', message: 'a bad catalogue', canRetry: false },
    ]);
  });

  test.each([
    ['D12', { catalogStatus: 'loading' }, 1],
    ['D14', { saving: true }, 1],
    ['no fault', { saving: false, catalogStatus: 'ready' }, 0],
  ])(
    '%s: that stays %j with no throw gets %i notices, and none before dsh’s own time limit',
    async (_id, state, count) => {
      const world = await withCard(slot, state);
      await world.pass(31_000);
      expect(world.status().notices).toEqual([]);
      await world.pass(10_000);
      expect(world.status().notices).toHaveLength(count);
    },
  );
});
