import { spawnSync } from 'node:child_process';
import { packCompanion } from './pack-companion.ts';
import { TARGETS } from './paths.ts';

/** Runs a command of fixed words, and prints its output only if it fails. */
export function runQuietly(command: string): boolean {
  const { status, stdout, stderr } = spawnSync(command, {
    shell: true,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) console.error(`${command}\n${stdout}${stderr}`);
  return status === 0;
}

/** Writes `.output/<target>-mv3` for each target. */
const buildExtension = (targets: readonly (typeof TARGETS)[number][] = TARGETS) =>
  targets.every((target) => runQuietly(`wxt build --mv3 --browser ${target}`));

/** The extension for each target, and the companion. */
export async function build(targets: readonly (typeof TARGETS)[number][] = TARGETS): Promise<boolean> {
  if (!buildExtension(targets)) return false;
  return packCompanion(targets[0]).then(
    () => true,
    (error) => {
      console.error(error);
      return false;
    },
  );
}
