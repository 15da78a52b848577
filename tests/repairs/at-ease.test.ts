import { describe, expect, onTestFinished, test } from 'vitest';
import { currentWorld } from '../../testbed/sim/current.ts';

// With nothing amiss, the repairs look only every 5 s. All times here are virtual.

async function atEaseFor(ms, lifeline = true) {
  const world = await currentWorld({ lifeline, roundTripMs: 2 });
  onTestFinished(world.close);
  world.open();
  await world.pass(10_000 + ms);
  return world;
}

test('an idle page runs fewer than five timers of ours a second', async () => {
  const firedInMinute = async (lifeline) => {
    const world = await atEaseFor(0, lifeline);
    const before = world.tab.timersFired;
    await world.pass(60_000);
    world.close();
    return world.tab.timersFired - before;
  };
  const stock = await firedInMinute(false);
  expect((await firedInMinute(true)) - stock).toBeLessThan(5 * 60);
});

test('the reloads of a list are spaced, so that a short fault passes with no notice', async () => {
  const world = await atEaseFor(0);
  const { manager } = world.service('sessions');
  world.backend.faults.breakList({ times: Infinity });
  manager.refreshList().catch(() => {});
  await world.pass(800);
  world.backend.faults.clear();
  await world.pass(2000);
  expect([manager.listState, world.status().notices]).toEqual(['idle', []]);
});

describe.each([0, 1300, 2600, 3900])('%i ms into a rest, no repair waits for its next look:', (ms) => {
  test('a stream that breaks is opened again', async () => {
    const world = await atEaseFor(ms);
    world.backend.faults.nullEvent({ times: 1 });
    world.emit();
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(100);
  });

  test('a history that arrives broken on a resync is asked for again', async () => {
    const world = await atEaseFor(ms);
    const fault = world.backend.faults.nullRecord({ times: 1 });
    world
      .view()
      .resync()
      .catch(() => {});
    expect(await world.timeUntil(() => fault.hits > 0 && world.isUpToDate())).toBeLessThan(400);
  });

  test('a session that starts to run and sends nothing is brought up to date', async () => {
    const world = await atEaseFor(ms);
    world.backend.faults.withholdEvents({ times: 1 });
    world.setRunning(true);
    world.emit();
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(1500);
  });

  test('a list whose call ends in a caught throw is loaded again', async () => {
    const world = await atEaseFor(ms);
    const { manager } = world.service('sessions');
    const fault = world.backend.faults.breakList({ times: 1 });
    manager.refreshList().catch(() => {});
    expect(await world.timeUntil(() => fault.hits > 0 && manager.listState === 'idle')).toBeLessThan(700);
  });
});
