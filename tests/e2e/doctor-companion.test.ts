import { afterAll, beforeAll, expect, test } from 'vitest';
import { PROTOCOL } from '../../lib/companion/names.ts';
import { COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { nginxServing, pointedAt, readDoctor } from '../support/doctor.ts';
import { inPanel, PILL, useEngine } from '../support/stage.ts';

const stage = useEngine('chrome', { extension: false });

let dsh: Awaited<ReturnType<typeof startDsh>>;
beforeAll(async () => {
  dsh = await startDsh({ plugins: [COMPANION_TARBALL] });
});
afterAll(() => dsh?.close());

/** The pinned dsh gives the companion no cause for either fault, so nginx changes its real answer. */
const changing = (from, to) =>
  `sub_filter_types application/json; sub_filter '${from}' '${to}'; ${pointedAt(dsh)}`;

test.each([
  ['no fault', () => pointedAt(dsh), []],
  ['another version', () => changing(`"protocol":${PROTOCOL}`, '"protocol":99'), ['companion-version']],
  [
    'a hook that is not attached',
    () => changing('"state":"active"', '"state":"no-match"'),
    ['companion-hook'],
  ],
])('the companion’s copy of the doctor finds %s', async (_name, lines, findings) => {
  const tab = await stage.newTab((await nginxServing(lines())).origin);
  await tab.click(`${PILL}[data-link=live]`);
  await tab.click(inPanel('#tab-doctor'));
  expect(await readDoctor(tab)).toMatchObject({ findings, notes: [] });
});

test('it also speaks up unasked', async () => {
  const nginx = await nginxServing(pointedAt(dsh).replace(/proxy_set_header Upgrade.*/, ''));
  const tab = await stage.newTab(nginx.origin);
  await tab.waitFor(inPanel('[data-cause=upgrade-stripped] [data-notice]'));
});
