import { join } from 'node:path';
import { PACKAGE_NAME } from '../lib/companion/names.ts';
import type { Context } from './dsh.ts';

/** Beside dsh's own settings, where no upgrade or reinstall reaches. */
export function settingsPath(ctx: Context): string {
  const inHome = ctx.get('dshHomePath');
  if (!inHome) throw new Error('This dsh does not say where its home is.');
  return inHome(`${PACKAGE_NAME}.json`);
}

/**
 * The journal is written unasked, so it must go with the package. Of a package's folder, pnpm carries
 * `node_modules` alone over an upgrade.
 */
export const journalPath = (folder: string) => join(folder, 'node_modules', '.journal.jsonl');
