import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { JOURNAL_CALLS, Journal } from '../../companion/journal.ts';
import { journalPath } from '../../companion/places.ts';
import { scratchFolder } from '../support/scratch.ts';

const route = { provider: 'p', model: 'm' };
const call = (id) => ({ id: String(id), purpose: 'title', route, time: 1, durationMs: 1, ok: true });

const scratchFile = () => journalPath(scratchFolder());

function idsIn(path, cursor?) {
  const journal = new Journal(path);
  journal.load();
  const ids = [];
  for (let page = { cursor, hasMore: true }; page.hasMore;) {
    page = journal.read(page.cursor);
    ids.push(...page.calls.map(({ id }) => Number(id)));
  }
  return ids;
}

test('the journal keeps the newest calls, and its file stays bounded', () => {
  const path = scratchFile();
  const journal = new Journal(path);
  const total = 2 * JOURNAL_CALLS + 10;
  for (let id = 0; id < total; id++) journal.add(call(id));
  expect(readFileSync(path, 'utf8').split('\n').length).toBeLessThan(JOURNAL_CALLS + 20);
  const newest = Array.from({ length: JOURNAL_CALLS }, (_, index) => total - JOURNAL_CALLS + index);
  expect(idsIn(path)).toEqual(newest);
  expect(idsIn(path, 'long gone')).toEqual(newest);
  expect(idsIn(path, String(total - 2))).toEqual([total - 1]);
});

test('a line cut short by a crash costs only itself', () => {
  const path = scratchFile();
  new Journal(path).add(call(1));
  appendFileSync(path, '\n{"id":"2","pur');
  new Journal(path).add(call(3));
  expect(idsIn(path)).toEqual([1, 3]);
});

test('a figure that is missing or odd costs only itself', () => {
  const path = scratchFile();
  new Journal(path).add({ ...call(1), tokens: { input: 7, cacheRead: -1, reasoning: 0.5 } });
  const journal = new Journal(path);
  journal.load();
  expect(journal.read(undefined).calls).toEqual([{ ...call(1), tokens: { input: 7 } }]);
});
