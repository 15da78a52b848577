import { describe, expect, onTestFinished, test } from 'vitest';
import { currentWorld } from '../../testbed/sim/current.ts';
import { legacyWorld } from '../../testbed/sim/legacy.ts';

// All times here are virtual, so they are facts about the policy and not about this machine.

const MINUTE = 60_000;

async function start(wire, options = {}) {
  const world = await (wire === 'current' ? currentWorld : legacyWorld)({
    lifeline: true,
    roundTripMs: 40,
    ...options,
  });
  onTestFinished(() => {
    world.close();
    expect(world.tab.complaints).toEqual([]);
    expect(world.backend.gateway.violations).toEqual([]);
  });
  world.open?.();
  await world.timeUntil(world.isUpToDate);
  return world;
}

const reconnects = (world) => world.status().repairs.find(({ id }) => id === 'dead-link').count;
const sentSince = (world, time) =>
  world.network.traffic.filter((entry) => entry.time >= time && !entry.what.startsWith('down'));

async function missAnEvent(world, what = 'sockets') {
  world.network.blackHole(what);
  world.emit();
  return world.timeUntil(world.isUpToDate, 5 * MINUTE);
}

describe.each(['current', 'legacy'])('%s wire', (wire) => {
  test('a slow first dial is left to dsh', async () => {
    const listDialTimes = async (lifeline) => {
      const world = await (wire === 'current' ? currentWorld : legacyWorld)({ lifeline, roundTripMs: 3000 });
      await world.pass(7000);
      world.close();
      return world.network.traffic.filter(({ what }) => /^dial .*mux$/.test(what)).map(({ time }) => time);
    };
    expect(await listDialTimes(true)).toEqual(await listDialTimes(false));
  });

  test('without the extension, a black hole is never noticed', async () => {
    expect(await missAnEvent(await start(wire, { lifeline: false }))).toBe(Infinity);
  });

  test.each([0, 700, 1400, 61_000])('a black hole %i ms into a silent turn heals within 4 s', async (ms) => {
    const world = await start(wire);
    world.setRunning(true);
    await world.pass(ms + 100);
    expect(await missAnEvent(world)).toBeLessThan(4000);
  });

  test('with the pooled HTTP connections dead too, it heals within 10 s and calls work', async () => {
    const world = await start(wire);
    world.setRunning(true);
    for (let idle = 0; idle < 6; idle++) world.tab.window.fetch('/');
    await world.pass(500);
    expect(await missAnEvent(world, 'all')).toBeLessThan(10_000);
    let answered = 0;
    const call = () =>
      world.tab.window.fetch('api/any/call', { method: 'POST', body: '' }).then(() => answered++);
    for (let calls = 0; calls < 6; calls++) call();
    expect(await world.timeUntil(() => answered === 6)).toBeLessThan(2000);
  });

  test.each([0, 5000, 11_000])('a black hole after %i ms of idling heals within 20 s', async (ms) => {
    const world = await start(wire);
    await world.pass(ms);
    expect(await missAnEvent(world)).toBeLessThan(20_000);
  });

  test('the tenth black hole in a row heals as fast as the first', async () => {
    const world = await start(wire);
    for (let round = 0; round < 10; round++) {
      world.setRunning(true);
      await world.pass(300);
      expect(await missAnEvent(world)).toBeLessThan(4000);
      world.setRunning(false);
      await world.pass(500);
    }
  });

  test('a return to the tab heals in time for a browser to draw the tab within 2 s', async () => {
    const world = await start(wire);
    world.tab.setHidden(true);
    world.network.blackHole('sockets');
    world.emit();
    await world.pass(3000);
    world.tab.setHidden(false);
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(wire === 'legacy' ? 1250 : 1400);
  });

  test('a wake from sleep heals within 2 s', async () => {
    const world = await start(wire);
    world.tab.freeze(30 * MINUTE);
    world.network.blackHole('sockets');
    world.emit();
    await world.pass(30 * MINUTE);
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(2000);
  });

  test('the network’s return heals within 2 s, however long dsh meant to wait', async () => {
    const world = await start(wire);
    world.network.offline = true;
    world.network.blackHole('all');
    world.emit();
    await world.pass(3 * MINUTE);
    expect(world.status().link).toBe('down');
    world.network.offline = false;
    world.tab.window.dispatchEvent(new Event('online'));
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(2000);
  });

  test.each([1, 2, 3, 4, 5])(
    'ten minutes on a jittery 600 ms link cause no reconnect (seed %i)',
    async (seed) => {
      const world = await start(wire, { seed, roundTripMs: 600, jitterMs: 200 });
      world.setRunning(true);
      const endsAt = Date.now() + 10 * MINUTE;
      for (let round = 0; Date.now() < endsAt; round++) {
        for (let event = 0; event < 20; event++) await world.pass(event * 137, world.emit());
        await world.pass(MINUTE);
        world.tab.freeze(5000);
        await world.pass(5000 + round * 333);
      }
      expect(world.isUpToDate()).toBe(true);
      expect(reconnects(world)).toBe(0);
    },
  );

  test('the network’s return heals within 2 s also where dials hang', async () => {
    const world = await start(wire);
    world.network.swallowing = true;
    world.network.blackHole('all');
    world.emit();
    await world.pass(100_000);
    world.network.swallowing = false;
    world.tab.window.dispatchEvent(new Event('online'));
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(2000);
  });

  test.each([1500, 3000])('a host that pauses for %i ms now and then is not taken for dead', async (ms) => {
    const world = await start(wire, { heartbeatMs: 30_000 });
    world.setRunning(true);
    for (let pause = 0; pause < 10; pause++) {
      world.network.pauseHost(ms);
      await world.pass(ms + 70_000 + pause * 170);
    }
    expect(reconnects(world)).toBe(0);
  });

  test('one slow round trip does not slow the watch for good', async () => {
    const world = await start(wire);
    world.setRunning(true);
    world.network.pauseHost(3000);
    await world.pass(4000);
    for (let second = 0; second < 120; second++) await world.pass(1000, world.emit());
    expect(await missAnEvent(world)).toBeLessThan(4000);
  });

  test('an idle hidden tab makes at most four small checks a minute', async () => {
    const world = await start(wire);
    world.tab.setHidden(true);
    const since = Date.now();
    await world.pass(10 * MINUTE);
    expect(sentSince(world, since).length).toBeGreaterThan(10);
    expect(sentSince(world, since).length).toBeLessThanOrEqual(40);
  });

  test('while the host refuses HTTP, no dials fail for the browser to hold against it', async () => {
    const failedInAMinute = async (lifeline) => {
      const world = await start(wire, { lifeline });
      world.network.hostUp = false;
      world.network.cutSockets();
      await world.pass(MINUTE);
      world.close();
      return world.network.failedDials;
    };
    expect(await failedInAMinute(false)).toBeGreaterThan(5);
    expect(await failedInAMinute(true)).toBeLessThanOrEqual(4);
  });

  test.each([10_000, 10_700, 11_400, 45_000])(
    'a host that is back after %i ms is picked up within 3 s',
    async (ms) => {
      const world = await start(wire);
      world.network.hostUp = false;
      world.network.cutSockets();
      world.emit();
      await world.pass(ms);
      world.network.hostUp = true;
      expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(3000);
    },
  );

  test('a gateway that refuses only our requests delays a reconnect, and does not prevent it', async () => {
    const world = await start(wire);
    world.network.refusesHead = true;
    world.network.hostUp = false;
    world.network.cutSockets();
    await world.pass(5000);
    world.network.hostUp = true;
    world.emit();
    expect(await world.timeUntil(world.isUpToDate, 5 * MINUTE)).toBeLessThan(2 * MINUTE);
  });

  test('a host that is down for ten minutes is tried less and less, and then picked up', async () => {
    const world = await start(wire);
    world.network.hostUp = false;
    world.network.cutSockets();
    world.emit();
    const triesInAMinute = async () => {
      const since = Date.now();
      await world.pass(MINUTE);
      return sentSince(world, since).filter(({ what }) => /^dial .*mux$|^HEAD/.test(what)).length;
    };
    const first = await triesInAMinute();
    await world.pass(8 * MINUTE);
    const last = await triesInAMinute();
    expect(first).toBeLessThan(100);
    expect(last).toBeGreaterThan(0);
    expect(last).toBeLessThanOrEqual(12);
    expect(world.status().link).toBe('down');
    world.network.hostUp = true;
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(11_000);
    expect(world.status().link).toBe('live');
  });
});

test('legacy wire: a dead status socket is noticed although events still come', async () => {
  const world = await start('legacy');
  world.setRunning(true);
  await world.pass(5000);
  [...world.network.sockets].find(({ url }) => url.endsWith('events.host')).connection.dead = true;
  world.emit('turn/end');
  expect(await world.timeUntil(() => reconnects(world) === 1)).toBeLessThan(6000);
});

test('legacy wire: nothing is ever written to the host', async () => {
  const world = await start('legacy');
  world.setRunning(true);
  const since = Date.now();
  await world.pass(MINUTE);
  expect(new Set(sentSince(world, since).map(({ what }) => what))).toEqual(new Set(['dial /api/events.mux']));
});

test.each([true, false])(
  'current wire: a local host is heard while the browser is offline: %s',
  async (lifeline) => {
    const world = await start('current', { lifeline });
    world.tab.window.dispatchEvent(new Event('offline'));
    await world.pass(4000);
    world.setRunning(true);
    await world.pass(1000);
    expect(world.view().running).toBe(lifeline);
  },
);
