import { type CurrentWorld, currentWorld } from '../../testbed/sim/current.ts';
import { applyDeadlinePolicy, type Remote } from './deadline-policy.ts';
import type { Scenario } from './scenarios.ts';

export const ARMS = ['stock', 'deadline', 'Lifeline'] as const;
export type Arm = (typeof ARMS)[number];

export async function worldFor(arm: Arm, options: Omit<Parameters<typeof currentWorld>[0], 'lifeline'>) {
  const world = await currentWorld({ ...options, lifeline: arm === 'Lifeline' });
  if (arm === 'deadline') applyDeadlinePolicy(world.service<Remote>('remote'));
  return world;
}

/** The virtual time until the view shows the host's newest event, or `Infinity` for a hang. */
export async function recoveryMs(arm: Arm, scenario: Scenario): Promise<number> {
  const world = await worldFor(arm, scenario);
  try {
    world.backend.faults.delayFollow(scenario.hostMs, { times: Infinity });
    const startedAt = await strike(world, scenario);
    const waited = await world.timeUntil(world.isUpToDate);
    return Number.isFinite(waited) ? Date.now() - startedAt : waited;
  } finally {
    world.close();
  }
}

/** Causes the fault, and returns the moment from which recovery is timed. */
async function strike(world: CurrentWorld, { fault, stalls, disruption, afterMs, outageMs }: Scenario) {
  const { network, tab, backend } = world;
  const disrupt = (how = disruption) => {
    if (how === 'heartbeat kill') network.cutSockets();
    if (how === 'restart()') world.view().events?.restart();
  };
  const firstStall = () => {
    const stall = backend.faults.stallFollow({ times: stalls });
    return () => world.timeUntil(() => stall.hits > 0);
  };

  if (fault === 'stalled first open') {
    const stalled = firstStall();
    world.open();
    await stalled();
    // A disruption that comes after the recovery is another scenario's.
    setTimeout(() => world.isUpToDate() || disrupt(), afterMs);
    return Date.now();
  }

  world.setRunning(true);
  world.open();
  await world.timeUntil(world.isUpToDate);
  await world.pass(afterMs);
  switch (fault) {
    case 'stalled replacement': {
      const stalled = firstStall();
      disrupt();
      await stalled();
      world.emit();
      return Date.now();
    }
    case 'heartbeat kill':
    case 'restart()':
      disrupt(fault);
      break;
    case 'black hole':
    case 'black hole, HTTP too':
      network.blackHole(fault === 'black hole' ? 'sockets' : 'all');
      break;
    case 'sleep and wake':
      network.blackHole('all');
      tab.freeze(10 * outageMs);
      await world.pass(10 * outageMs);
      break;
    case 'offline and online':
      network.blackHole('all');
      network.offline = true;
      tab.window.dispatchEvent(new Event('offline'));
      await world.pass(outageMs);
      network.offline = false;
      tab.window.dispatchEvent(new Event('online'));
      break;
    case 'host restart':
      network.hostUp = false;
      network.cutSockets();
      network.pool.length = 0;
      await world.pass(outageMs);
      network.hostUp = true;
  }
  world.emit();
  return Date.now();
}
