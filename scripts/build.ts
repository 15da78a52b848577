import { buildDir, COMPANION_TARBALL, TARGETS } from './lib/paths.ts';
import { build } from './lib/tools.ts';

const named = TARGETS.filter((target) => process.argv.includes(target));
const targets = named.length > 0 ? named : TARGETS;

if (!(await build(targets))) process.exit(1);
for (const path of [...targets.map(buildDir), COMPANION_TARBALL]) console.log(`Built ${path}`);
