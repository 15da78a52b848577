import { expect, test } from 'vitest';
import { OLDEST_SAFARI } from '../../lib/engine/floor.ts';
import { lackingApis } from '../../testbed/api-scan.ts';

const FLOORS = { safari: Number(OLDEST_SAFARI), chrome: 116, firefox: 140 };

test('the scan tells new APIs from old ones', () => {
  const source = 'Object.groupBy(a); Object.keys(a).isSubsetOf(b).map(c); URL.canParse(d)';
  expect(lackingApis(source, FLOORS)).toEqual([
    '.groupBy()',
    '.isSubsetOf()',
    'Object.groupBy',
    'URL.canParse',
  ]);
});
