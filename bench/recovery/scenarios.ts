import { seededRandom } from '../../testbed/link.ts';

export const STALLS = ['stalled replacement', 'stalled first open'] as const;
export const FAULTS = [
  ...STALLS,
  'heartbeat kill',
  'restart()',
  'black hole',
  'black hole, HTTP too',
  'sleep and wake',
  'offline and online',
  'host restart',
] as const;

export interface Scenario {
  seed: number;
  fault: (typeof FAULTS)[number];
  roundTripMs: number;
  jitterMs: number;
  /** The host's own time for a history. The report measured up to 248 ms. */
  hostMs: number;
  /** How many opens in a row are never answered. */
  stalls: number;
  /** What makes dsh open a replacement: it strikes `afterMs` into the scenario. */
  disruption: 'heartbeat kill' | 'restart()' | undefined;
  afterMs: number;
  outageMs: number;
}

export function scenarioOf(seed: number, only?: readonly Scenario['fault'][]): Scenario {
  const random = seededRandom(Math.imul(seed, 2654435761) >>> 0);
  const between = (low: number, high: number) => Math.round(low + random() * (high - low));
  const pick = <Value>(values: readonly Value[]) => values[Math.floor(random() * values.length)] as Value;
  random();
  // Half of all scenarios are stalls.
  const fault = pick(only ?? (random() < 0.5 ? STALLS : FAULTS.slice(STALLS.length)));
  const roundTripMs = between(1, 600);
  const disruptions = ['heartbeat kill', 'restart()'] as const;
  return {
    seed,
    fault,
    roundTripMs,
    jitterMs: roundTripMs / 10,
    hostMs: between(5, 250),
    stalls: pick([1, 1, 2]),
    disruption: pick(fault === 'stalled first open' ? [...disruptions, undefined] : disruptions),
    afterMs: between(0, 3000),
    outageMs: between(3000, 45_000),
  };
}
