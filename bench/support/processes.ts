import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';

/** Empty for a process that has ended. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

export function descendants(pid: string): string[] {
  const children = globSync(`${pid}/task/*/children`, { cwd: '/proc' }).flatMap((list) =>
    readProc(list).split(' ').filter(Boolean),
  );
  return children.flatMap((child) => [child, ...descendants(child)]);
}

const ALL_CPUS = BigInt(
  `0x${/Cpus_allowed:\s*(\S+)/.exec(readProc('self/status'))?.[1]?.replaceAll(',', '')}`,
);
const ONE_CPU = ALL_CPUS & -ALL_CPUS;

function runOnEach(pids: string[], program: string, ...args: string[]): void {
  for (const pid of pids) {
    const { error } = spawnSync(program, [...args, pid]);
    if (error) throw error;
  }
}

/**
 * Gives the main threads of these processes one CPU to share, and all else that we started the rest. A virtual
 * machine's CPUs differ in speed from moment to moment, and only threads on the same one are slowed alike.
 */
export async function onOneCpu<Result>(pids: string[], work: () => Promise<Result>): Promise<Result> {
  const self = String(process.pid);
  const confineAll = (cpus: bigint) =>
    runOnEach([self, ...descendants(self)], 'taskset', '-ap', cpus.toString(16));
  confineAll(ALL_CPUS - ONE_CPU);
  runOnEach(pids, 'taskset', '-p', ONE_CPU.toString(16));
  // So that one does not break into the other's task as it wakes.
  runOnEach(pids, 'chrt', '--batch', '-p', '0');
  try {
    return await work();
  } finally {
    runOnEach(pids, 'chrt', '--other', '-p', '0');
    confineAll(ALL_CPUS);
  }
}
