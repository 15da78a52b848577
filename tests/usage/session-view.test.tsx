// @vitest-environment happy-dom
import { signal } from '@preact/signals';
import { cleanup, render } from '@testing-library/preact';
import { afterEach, expect, test } from 'vitest';
import { AppContext } from '../../components/app.ts';
import { PillUsage } from '../../components/usage/PillUsage.tsx';
import { SessionUsage } from '../../components/usage/SessionUsage.tsx';
import { row, startHub } from './support.ts';

afterEach(cleanup);

async function show(reading, projectedTokens?, others = []) {
  const hub = startHub().tab();
  await hub.call('usage.record', {
    readings: [{ session: { sessionId: 's' }, rows: [], ...reading }, ...others],
  });
  const usage = {
    openId: signal('s'),
    lastRead: signal(undefined),
    projectedTokens: signal(projectedTokens),
    hasCompanion: signal(false),
    refresh() {},
  };
  const tab = { features: signal({ usage }), page: { isLive: signal(true) } };
  const { container } = render(
    <AppContext.Provider value={{ hub, language: 'en', inPage: true }}>
      <PillUsage tab={tab} />
      <SessionUsage tab={tab} />
    </AppContext.Provider>,
  );
  return (selector) => container.querySelector(selector)?.textContent;
}

const counted = (rows, context = {}) => ({
  rows,
  cursor: { seq: 1, time: 1, state: { context, tools: [] } },
});
const PRICED = row({ input: 1_000_000 });
const UNPRICED = row({ provider: 'my-relay', input: 5 });

test('a session that the host refuses is unavailable, and shows no zeros', async () => {
  const textOf = await show({ failure: { code: 'http/403', refused: false } });
  await expect.poll(() => textOf('.empty h2')).toBe('Usage is unavailable');
  expect(textOf('[data-tokens]')).toBeUndefined();
});

test.each([
  ['$0.30', [PRICED]],
  ['at least $0.30', [PRICED, UNPRICED]],
  ['Unpriced', [UNPRICED]],
  ['Subscription', [row({ provider: 'opencode-go', input: 5 })]],
  ['$0.0000003', [row({ input: 1 })]],
])('a cost reads %s', async (cost, rows) => {
  const textOf = await show(counted(rows));
  await expect.poll(() => textOf('[data-figure=cost]')).toBe(cost);
  expect(textOf('.usage-notes')).toMatch(/estimate, from prices of 20\d\d-.*Only the companion plugin/);
});

test('the cache hit is a ratio of sums, and the chart stacks each turn’s tokens', async () => {
  const textOf = await show(
    counted([
      row({ turn: 1, input: 100 }),
      row({ turn: 2, input: 100, cacheRead: 300 }),
      row({ turn: 2, cacheRead: 500, output: 100 }),
    ]),
  );
  await expect.poll(() => textOf('[data-figure=cacheHit]')).toBe('80%');
  const heights = [...document.querySelectorAll('.usage-bars > div')].map((bar) =>
    [...bar.children].map(({ style }) => style.height),
  );
  expect(heights).toEqual([['10%'], ['10%', '80%', '10%']]);
});

test.each([
  ['20%', { tokens: 200, window: 1000, since: 'unmeasured' }],
  ['Unknown', { tokens: 200 }],
  ['Unknown', { window: 1000 }],
  ['5%', { tokens: 900, window: 1000, since: 'compacted' }],
])('the context reads %s for %j', async (shown, context) => {
  const textOf = await show(counted([PRICED], context), 50);
  await expect.poll(() => textOf('[data-figure=context]')).toBe(shown);
});

test.each([
  ['$0.60', '$0.60', { completeAt: 1 }],
  ['≥$0.60', 'at least $0.60', { failure: { code: 'session/corrupt', refused: true } }],
])('the pill reads %s and the panel %s, where a subagent’s read gave %j', async (pill, panel, outcome) => {
  const subagent = (sessionId) => ({ sessionId, parentId: 's', isSubagent: true });
  const textOf = await show(counted([PRICED]), undefined, [
    { session: subagent('read'), rows: [row({ input: 1_000_000 })], completeAt: 1 },
    { session: subagent('other'), rows: [], ...outcome },
  ]);
  await expect.poll(() => textOf('[data-pill-cost]')).toBe(pill);
  await expect.poll(() => textOf('[data-figure=withSubagents]')).toBe(`With subagents ${panel}`);
});
