import { join } from 'node:path';
import { PACKAGE_NAME } from '../../lib/companion/names.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const CACHE = join(ROOT, '.cache');
export const OUTPUT = join(ROOT, '.output');
export const PNPM = join(ROOT, 'node_modules/pnpm/bin/pnpm.mjs');

export const TARGETS = ['chrome', 'firefox', 'safari'] as const;
export const buildDir = (target: (typeof TARGETS)[number]) => join(OUTPUT, `${target}-mv3`);

/** Where the build puts the companion: as a folder, and packed for `dsh plugin add`. */
export const COMPANION_FOLDER = join(OUTPUT, 'companion');
export const COMPANION_TARBALL = join(OUTPUT, `${PACKAGE_NAME}.tgz`);
