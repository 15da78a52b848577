import { expect, test } from 'vitest';
import { durationText } from '../../lib/i18n/duration.ts';

test.each([
  [-1, '0:00', '0 秒'],
  [6001, '0:07', '7 秒'],
  [300_000, '5:00', '5 分 0 秒'],
  [3_605_000, '1:00:05', '1 小时 0 分 5 秒'],
])('%i ms read %s and %s', (ms, en, zh) => {
  expect([durationText.en(ms), durationText.zh(ms)]).toEqual([en, zh]);
});
