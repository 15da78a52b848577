// @vitest-environment happy-dom
import { act, cleanup, fireEvent, render, screen } from '@testing-library/preact';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AppContext } from '../../components/app.ts';
import { NumberField } from '../../components/ui/form/fields.tsx';
import { parseWholeNumber } from '../../lib/requests/whole-number.ts';

const range = { min: 0, max: 100 };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

function setUp(save) {
  const form = (value) => (
    <AppContext.Provider value={{ language: 'en', inPage: false }}>
      {['first', 'second'].map((name) => (
        <NumberField
          key={name}
          name={name}
          label={name}
          value={value}
          range={range}
          placeholder={5}
          save={(next) => save(name, next)}
        />
      ))}
    </AppContext.Provider>
  );
  const { rerender } = render(form(3));
  return (stored) => act(() => rerender(form(stored)));
}
const field = (name = 'first') => screen.getByLabelText(name);
const type = (value, name?) => fireEvent.input(field(name), { target: { value } });
const wait = (ms) => act(() => vi.advanceTimersByTimeAsync(ms));

test.each([
  [' 7 ', { value: 7 }],
  ['１２', { value: 12 }],
  ['5,0', { value: 5 }],
  ['\u200b0\r\n', { value: 0 }],
  ['　', { value: null }],
  ['1,000', { fault: 'separator' }],
  ['2.5', { fault: 'separator' }],
  ['-', { fault: 'not-a-number' }],
  ['1e1', { fault: 'not-a-number' }],
  ['-1', { fault: 'out-of-range' }],
])('%j reads as %j', (typed, expected) => {
  expect(parseWholeNumber(typed, range)).toEqual(expected);
});

test('an invalid field has its own message and blocks no other, and blank is not 0', async () => {
  const save = vi.fn(async () => {});
  setUp(save);
  type('4');
  type('4x');
  type('', 'second');
  await wait(1000);
  expect(screen.getAllByRole('status').map(({ textContent }) => textContent)).toEqual([
    'Type a number, or leave it blank.',
    'Saved',
  ]);
  expect(save.mock.calls).toEqual([['second', null]]);
});

test('a late reply never overwrites what is being typed, and saves keep their order', async () => {
  const { promise, resolve } = Promise.withResolvers();
  const save = vi.fn(() => promise);
  const store = setUp(save);
  type('1');
  await wait(1000);
  type('12');
  await wait(1000);
  expect(save).toHaveBeenCalledTimes(1);
  await store(1);
  expect(field().value).toBe('12');
  resolve();
  await wait(0);
  expect(save.mock.calls.map(([, value]) => value)).toEqual([1, 12]);
  await store(12);
  await store(8);
  expect(field().value).toBe('8');
});

test('a failed save keeps the input and is tried again', async () => {
  const save = vi.fn().mockRejectedValueOnce(new Error('Host is down.')).mockResolvedValue(undefined);
  setUp(save);
  type('9');
  await wait(1000);
  expect([field().value, screen.getAllByRole('status')[0].textContent]).toEqual([
    '9',
    'Not saved yet, trying again. Host is down.',
  ]);
  await wait(1000);
  expect(save.mock.calls.map(([, value]) => value)).toEqual([9, 9]);
});

test('what was typed is saved when the form goes away', async () => {
  const save = vi.fn(async () => {});
  setUp(save);
  type('6');
  cleanup();
  expect(save.mock.calls).toEqual([['first', 6]]);
});
