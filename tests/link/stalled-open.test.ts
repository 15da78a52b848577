import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_CUTS, TWIN_AFTER_MS } from '../../lib/repairs/stalled-open.ts';
import { currentWorld } from '../../testbed/sim/current.ts';
import { seedHistory } from '../../testbed/stand-in/host/seed-history.ts';

// dsh's real session client on the stand-in host. All times are virtual.

const BIG = { events: 6400, bytes: 18e6 };
const SLOW_LINK = { bytesPerSecond: 1e6 };

async function start(options = {}) {
  const world = await currentWorld({ lifeline: true, roundTripMs: 40, ...options });
  onTestFinished(() => {
    world.close();
    expect(world.tab.complaints).toEqual([]);
    expect(world.backend.gateway.violations).toEqual([]);
  });
  return world;
}

const count = (world, id) => world.status().repairs.find((repair) => repair.id === id).count;
const bigFrames = (world) => world.network.traffic.filter(({ what }) => /^down \d{8}$/.test(what)).length;
const liveStreams = (world) =>
  world.opens().length -
  world.backend.received.filter(({ type, endpoint }) => type === 'cancel' && endpoint === 'session/follow')
    .length;

test('without the extension, a stalled open waits for ever', async () => {
  const world = await start({ lifeline: false });
  world.backend.faults.stallFollow();
  world.open();
  expect(await world.timeUntil(world.isUpToDate, 600_000)).toBe(Infinity);
});

test('whichever open answers, dsh gets every event once, and one stream is left on the host', async () => {
  const scenario = fc.record({
    seed: fc.nat(),
    stalls: fc.integer({ min: 0, max: 4 }),
    hostMs: fc.integer({ min: 1, max: 5000 }),
    roundTripMs: fc.integer({ min: 1, max: 600 }),
  });
  const holds = async ({ stalls, hostMs, ...options }) => {
    const world = await currentWorld({ lifeline: true, jitterMs: options.roundTripMs / 5, ...options });
    try {
      world.backend.faults.stallFollow({ times: stalls });
      world.backend.faults.delayFollow(hostMs, { times: Infinity });
      world.open();
      for (let event = 0; event < 50; event++) await world.pass(500, world.emit());
      await world.pass(3000);
      const seqs = world
        .view()
        .eventSource.getSnapshot()
        .entries.map(({ event }) => event.seq);
      expect([...seqs]).toEqual(world.log.events.map(({ seq }) => seq));
      expect(liveStreams(world)).toBe(1);
      expect(world.backend.received.filter(({ endpoint }) => endpoint === '$events')).toHaveLength(1);
      expect(world.backend.gateway.violations).toEqual([]);
    } finally {
      world.close();
    }
  };
  await fc.assert(fc.asyncProperty(scenario, holds), { seed: 3, numRuns: 40 });
}, 60_000);

test('dsh’s cancel reaches the twin that serves its stream, also with the repair switched off since', async () => {
  const world = await start();
  world.backend.faults.stallFollow();
  world.open();
  await world.timeUntil(world.isUpToDate);
  world.command({ type: 'switches', off: ['master'] });
  world.emit();
  expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(100);
  world.view().dispose();
  await world.pass(100);
  expect(liveStreams(world)).toBe(0);
});

test('disposing during a pending open leaves nothing behind', async () => {
  const world = await start();
  world.command({ type: 'switches', off: ['stuck-history', 'engine-gaps'] });
  world.backend.faults.stallFollow({ times: Infinity });
  world.open();
  await world.pass(2000);
  world.view().dispose();
  await world.pass(100);
  const opens = world.opens().length;
  await world.pass(120_000);
  expect([world.opens().length, liveStreams(world)]).toEqual([opens, 0]);
});

test.each([1000, 3000, 6000, 7500, 12_000])('a healthy open of %i ms arrives in its own time', async (ms) => {
  const world = await start({ roundTripMs: 2 });
  world.backend.faults.delayFollow(ms, { times: Infinity });
  world.open();
  expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(ms * 1.05);
  const [original, ...extra] = world.opens();
  expect(extra.length).toBeLessThanOrEqual(3);
  expect(world.backend.received.filter(({ streamId }) => streamId === original.streamId)).toEqual([original]);
});

test('25 s of silence on a live stream reopens nothing', async () => {
  const world = await start();
  world.setRunning(true);
  world.open();
  await world.pass(26_000);
  expect(world.opens()).toHaveLength(1);
  expect(count(world, 'dead-link')).toBe(0);
});

test.each([
  [250, 1],
  [400, 2],
  [3000, 2],
])(
  'an 18 MB history at 1 MB/s, from a host that takes %i ms, is sent at most %i times',
  async (hostMs, times) => {
    const world = await start({ ...SLOW_LINK, heartbeatMs: 30_000 });
    seedHistory(world.log, BIG);
    world.setRunning(true);
    world.backend.faults.delayFollow(hostMs, { times: Infinity });
    world.open();
    expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(hostMs + 18_900);
    await world.pass(60_000);
    expect(bigFrames(world)).toBeLessThanOrEqual(times);
    expect(count(world, 'dead-link')).toBe(0);
  },
  30_000,
);

test('under the 2 s heartbeat that history is tried three times, and then the cause is shown', async () => {
  const world = await start(SLOW_LINK);
  seedHistory(world.log, BIG);
  world.open();
  await world.pass(120_000);
  expect(bigFrames(world)).toBe(MAX_CUTS);
  expect(world.status()).toMatchObject({
    link: 'live',
    notices: [{ kind: 'history-failed', code: 'lifeline/history-too-large', canRetry: true }],
  });
  world.command({ type: 'retry', repair: 'stuck-history' });
  await world.pass(60_000);
  expect(bigFrames(world)).toBe(MAX_CUTS + 1);
}, 30_000);

test('a black hole just before an open is not mistaken for a large history', async () => {
  const world = await start();
  world.network.blackHole('sockets');
  world.open();
  expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(2000);
});

test('an open that can never succeed is labelled slow, stops, says why, and can be tried again', async () => {
  const world = await start();
  const stall = world.backend.faults.stallFollow({ times: Infinity });
  world.open();
  await world.pass(10_000);
  expect(world.status().notices).toMatchObject([{ kind: 'history-slow' }]);
  await world.pass(600_000);
  expect(world.opens()).toHaveLength(TWIN_AFTER_MS.length + 1);
  expect(liveStreams(world)).toBe(0);
  expect(world.view().openState).toBe('error');
  expect(world.status().notices).toMatchObject([{ kind: 'history-failed', code: 'lifeline/no-answer' }]);
  stall.clear();
  world.command({ type: 'retry', repair: 'stuck-history' });
  expect(await world.timeUntil(world.isUpToDate)).toBeLessThan(100);
  expect(world.status().notices).toEqual([]);
});

test.each([
  ['session/not-found', 1],
  ['gateway/internal', 4],
])('the host’s error %s reaches the view after %i opens', async (code, opens) => {
  const world = await start();
  world.backend.faults.failFollow(code, { times: Infinity });
  world.open();
  await world.pass(300_000);
  expect(world.opens()).toHaveLength(opens);
  expect(world.status().notices).toMatchObject([{ kind: 'history-failed', code }]);
});

test.each([
  [true, 'brought up to date'],
  [false, 'left behind'],
])('D7, D8: with the extension %s, a session whose events stop on a live socket is %s', async (lifeline) => {
  const world = await start({ lifeline });
  world.setRunning(true);
  world.open();
  await world.pass(1000);
  world.backend.faults.withholdEvents();
  world.emit();
  world.setRunning(false);
  expect((await world.timeUntil(world.isUpToDate)) < 6000).toBe(lifeline);
});
