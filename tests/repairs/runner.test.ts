import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { REPAIRS } from '../../lib/repairs/index.ts';
import { NoMatchError, noMatch } from '../../lib/repairs/repair.ts';
import { RepairSlot } from '../../lib/repairs/runner.ts';
import { textOf } from '../../lib/repairs/texts.ts';

vi.spyOn(console, 'warn').mockReturnValue();

const slotOf = (repair) =>
  new RepairSlot({ id: 'test', detect: () => ({ target: {} }), ...repair }, () => {});

test('a repair waits for its target, runs once, and is undone by its switch', () => {
  const undo = vi.fn();
  const apply = vi.fn((_target, run) => run.onEnd(undo));
  const slot = slotOf({ detect: ({ client }) => (client ? { target: client } : noMatch('not yet')), apply });
  slot.update({}, true);
  expect(slot.status).toMatchObject({ state: 'no-match', reason: 'not yet' });
  slot.update({ client: {} }, true);
  slot.update({ client: {} }, true);
  expect(slot.status.state).toBe('active');
  expect(apply).toHaveBeenCalledOnce();
  slot.update({ client: {} }, false);
  expect(slot.status.state).toBe('off');
  expect(undo).toHaveBeenCalledOnce();
});

test.each([
  [new Error('broken'), 'failed'],
  [new NoMatchError('broken'), 'no-match'],
])('a later %s undoes the repair and its notice, and stays %s until it is switched again', (error, state) => {
  let run = { signal: AbortSignal.abort() };
  const slot = slotOf({ apply: (_target, given) => (run = given) });
  slot.update({}, true);
  run.steppedIn();
  run.notify({ kind: 'view-failed' }, () => {
    throw error;
  });
  slot.retry();
  slot.update({}, true);
  expect(slot.status).toEqual({ id: 'test', state, reason: 'broken', count: 1 });
  expect([run.signal.aborted, slot.notice]).toEqual([true, undefined]);
  slot.update({}, false);
  slot.update({}, true);
  expect(slot.status.state).toBe('active');
});

test('every repair has an id of its own, a name in both languages and a row in the docs', () => {
  const docs = readFileSync('docs/repairs.md', 'utf8');
  const ids = REPAIRS.map(({ id }) => id);
  for (const repair of REPAIRS) expect(textOf(repair).zh.name).toMatch(/\p{Script=Han}/u);
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => !docs.includes(`| \`${id}\` |`))).toEqual([]);
});
