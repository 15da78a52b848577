// @vitest-environment happy-dom
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { markSessions, markTurns } from '../../lib/dsh/marks.ts';

const ROW = '<div role="treeitem" aria-selected="false" data-lifeline-session="a"></div>';
const TAIL = '<div data-chat-flow-key="9:turn-tail1"></div>';
const FAILED = [{ sessionId: 'a', kind: 'open', label: 'Failed' }];

const find = (selector) => document.querySelector(selector);
const sessionMark = () => find('[role=treeitem]').dataset.lifelineFailed;
const turnMark = () => find('[data-chat-flow-key$=tail1]').dataset.lifelineFailure;

beforeEach(() => {
  vi.useFakeTimers();
  document.body.innerHTML = `<div data-slot="sidebar"><div role="tree">${ROW}</div></div><div data-chat-flow>${TAIL}</div>`;
});
afterEach(() => vi.useRealTimers());

test('a row that dsh draws anew is marked at once, and the undo leaves nothing', async () => {
  const undo = markSessions(FAILED);
  find('[role=tree]').innerHTML = ROW;
  await vi.advanceTimersByTimeAsync(10);
  expect(sessionMark()).toBe('open');
  undo();
  expect(find('[role=tree]').innerHTML).toBe(ROW);
});

test('a page on which only a reply grows is not searched', async () => {
  onTestFinished(markSessions(FAILED));
  onTestFinished(markTurns([{ turn: 1, text: 'No balance' }]));
  const searches = ['querySelector', 'querySelectorAll'].map((name) => vi.spyOn(document, name));
  document.body.lastChild.lastChild.append('More words');
  await vi.advanceTimersByTimeAsync(60_000);
  for (const search of searches) expect(search).not.toHaveBeenCalled();
});

test('a transcript that is replaced is marked again, unless dsh shows the failure itself', async () => {
  onTestFinished(markTurns([{ turn: 1, text: 'No balance' }]));
  find('[data-chat-flow]').outerHTML = `<div data-chat-flow>${TAIL}</div>`;
  await vi.advanceTimersByTimeAsync(2000);
  expect(turnMark()).toBe('No balance');
  find('[data-chat-flow]').insertAdjacentHTML('beforeend', '<div data-chat-flow-key="10:turn-error1"></div>');
  await vi.advanceTimersByTimeAsync(10);
  expect(turnMark()).toBeUndefined();
});

test('a layout without dsh’s sidebar slot still gets its marks', async () => {
  document.body.innerHTML = '';
  onTestFinished(markSessions(FAILED));
  document.body.innerHTML = ROW;
  await vi.advanceTimersByTimeAsync(400);
  expect(sessionMark()).toBe('open');
});
