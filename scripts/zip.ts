import { buildDir, COMPANION_TARBALL, OUTPUT } from './lib/paths.ts';
import { writePackages } from './lib/release.ts';
import { build } from './lib/tools.ts';

if (!(await build())) process.exit(1);
for (const path of [...writePackages(OUTPUT), COMPANION_TARBALL, buildDir('safari')]) console.log(path);
