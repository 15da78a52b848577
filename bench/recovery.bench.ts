import { ARMS, type Arm, recoveryMs, worldFor } from './recovery/play.ts';
import { FAULTS, type Scenario, STALLS, scenarioOf } from './recovery/scenarios.ts';
import { percentile, printTable, seconds } from './support/stats.ts';

const RUNS = 1000;
const FRESH_RUNS = 300;
const SHARES = [0.5, 0.95, 1];

const runs: { scenario: Scenario; ms: Record<Arm, number> }[] = [];
for (let seed = 1; seed <= RUNS; seed++) {
  const scenario = scenarioOf(seed);
  const ms = {} as Record<Arm, number>;
  for (const arm of ARMS) ms[arm] = await recoveryMs(arm, scenario);
  runs.push({ scenario, ms });
}

function row(name: string, faults: readonly string[]) {
  const times = (arm: Arm) =>
    runs.filter(({ scenario }) => faults.includes(scenario.fault)).map(({ ms }) => ms[arm]);
  const spread = (arm: Arm) => SHARES.map((share) => percentile(times(arm), share));
  const [theirs, ours] = [spread('deadline'), spread('Lifeline')];
  return [
    name,
    times('stock').length,
    ARMS.map((arm) => times(arm).filter((ms) => ms === Infinity).length).join(' / '),
    theirs.map(seconds).join(' / '),
    ours.map(seconds).join(' / '),
    ours
      .map((ms, index) => (theirs[index] === Infinity ? '–' : (ms / (theirs[index] ?? 0)).toFixed(2)))
      .join(' / '),
  ];
}

printTable(
  `Recovery in ${RUNS} seeded scenarios, in virtual time. Times are median / p95 / worst.`,
  ['fault', 'runs', `hangs: ${ARMS.join(' / ')}`, 'deadline', 'Lifeline', 'ratio'],
  [row('**all stalled opens**', STALLS), ...FAULTS.map((fault) => row(fault, [fault]))],
);

const freshSeed = 1e6 + Math.floor(Math.random() * 1e9);
let freshHangs = 0;
for (let run = 0; run < FRESH_RUNS; run++) {
  if ((await recoveryMs('Lifeline', scenarioOf(freshSeed + run))) === Infinity) freshHangs++;
}
console.log(`Hangs with Lifeline on ${FRESH_RUNS} fresh seeds from ${freshSeed}: ${freshHangs}\n`);

const slowOpens = [];
for (const hostMs of [1000, 3000, 6000, 7500, 12_000]) {
  const cells = [seconds(hostMs)];
  for (const arm of ['deadline', 'Lifeline'] as const) {
    const world = await worldFor(arm, { roundTripMs: 2 });
    world.open();
    await world.timeUntil(world.isUpToDate);
    world.backend.faults.delayFollow(hostMs, { times: Infinity });
    world.view().events?.restart();
    world.emit();
    cells.push(
      `${seconds(await world.timeUntil(world.isUpToDate))}, ${world.opens().length - 2} extra opens`,
    );
    world.close();
  }
  slowOpens.push(cells);
}
printTable(
  'Healthy but slow opens, after a disruption.',
  ['the host takes', 'deadline', 'Lifeline'],
  slowOpens,
);

if (freshHangs > 0 || runs.some(({ ms }) => ms.Lifeline === Infinity)) process.exitCode = 1;
