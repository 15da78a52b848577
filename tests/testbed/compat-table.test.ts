import { expect, test } from 'vitest';
import { updateTable } from '../../scripts/lib/compat-table.ts';

const EMPTY = 'Before\n<!-- compat -->\n<!-- /compat -->\nAfter\n';
const createRun = (version, groups) => ({
  version,
  engine: 'Chromium',
  minutes: 4.26,
  groups: new Map(Object.entries(groups).map(([name, [passed, failed]]) => [name, { passed, failed }])),
});

test('a run replaces its own column, keeps the others, and shows a failure', () => {
  const document = [
    createRun('0.10.0', { Usage: [1, 0], Removed: [1, 0] }),
    createRun('0.9.0', { Usage: [3, 0] }),
    createRun('0.10.0', { Usage: [2, 1], Inbox: [5, 0] }),
  ].reduce(updateTable, EMPTY);
  expect(document.split('\n')).toEqual([
    'Before',
    '<!-- compat -->',
    '| Scenarios | 0.9.0<br>Chromium | 0.10.0<br>Chromium |',
    '| --- | --- | --- |',
    '| Inbox | – | ✅ 5 |',
    '| Usage | ✅ 3 | ❌ 2/3 |',
    '| Minutes | 4.3 | 4.3 |',
    '<!-- /compat -->',
    'After',
    '',
  ]);
});

test('a document without the markers is refused', () => {
  expect(() => updateTable('Text', createRun('0.9.0', {}))).toThrow('<!-- compat -->');
});
