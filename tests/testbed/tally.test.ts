import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../scripts/lib/paths.ts';

const TALLY = new URL('../../scripts/lib/tally.ts', import.meta.url);
const PASSES = "test('passes', () => {});";

/** In a process of its own, since vitest sets the exit code of the one it runs in. */
function count(source, ...args) {
  const root = mkdtempSync(join(tmpdir(), 'lifeline-tally-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, 'sample.test.js'), source);
  const script = `import { combine, runSuites } from '${TALLY}';
    const { passed, failures } = combine([await runSuites(${JSON.stringify(['--root', root, '--globals', ...args])})]);
    console.log('\\n' + [passed, failures.length]); process.exit(0);`;
  const options = { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' };
  return execFileSync(process.execPath, ['--input-type=module', '-e', script], options)
    .trim()
    .split('\n')
    .at(-1);
}

test.each([
  ['a failed and a skipped test', `${PASSES} test('a', () => { throw 1 }); test.skip('b', () => {});`, '1,2'],
  ['a file that cannot start', "throw new Error('no browser');", '0,1'],
  ['a failed hook', `describe('a', () => { afterAll(() => { throw 1 }); ${PASSES} });`, '1,1'],
  [
    'an unhandled error',
    "test('a', () => new Promise((done) => { Promise.reject(new Error()); setTimeout(done, 20) }));",
    '1,1',
  ],
])('npm test counts %s as failed', (_, source, counts) => {
  expect(count(source)).toBe(counts);
});

test('a name filter leaves other tests uncounted, and fails when it matches none', () => {
  const source = `describe('group', () => { ${PASSES} }); test('other', () => {});`;
  expect([count(source, '-t', 'group.*passes'), count(source, '-t', 'nothing')]).toEqual(['1,0', '0,1']);
});
