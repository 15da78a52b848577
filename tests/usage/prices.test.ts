import { calculateCost } from '@earendil-works/pi-ai/models';
import { getBuiltinModels } from '@earendil-works/pi-ai/providers/all';
import { describe, expect, test } from 'vitest';
import { isPeak } from '../../lib/usage/deepseek.ts';
import { pricerFor } from '../../lib/usage/prices.ts';
import { withRelaysNamed } from '../../lib/usage/relays.ts';
import { totalsOf } from '../../lib/usage/session-report.ts';
import { FLASH, inTimeZone, preferences, row } from './support.ts';

const TOKENS = { input: 100_000, cacheRead: 900_000, output: 20_000 };
const totals = (fields, changes = {}) =>
  totalsOf([row({ ...TOKENS, ...fields })], pricerFor(preferences(changes)));
const near = (amount) => expect.closeTo(amount, 10);

describe.each(['UTC', 'America/Los_Angeles', 'Pacific/Kiritimati'])('with the browser in %s', (zone) => {
  test.each([
    ['a weekday peak', 'deepseek-flash', '2026-10-12T02:00Z', 0.0594, 0.396],
    ['a Saturday morning in Beijing', 'deepseek-flash', '2026-10-10T02:00Z', 0.0297, 0.198],
    ['a holiday', 'deepseek-v4-pro', '2026-10-01T07:00Z', 0.1254, 0.855],
    ['the last moment before peak prices', 'deepseek-v4-flash', '2026-08-16T15:59:59.999Z', 0.02212, 0.158],
    ['the first moment with them', 'deepseek-v4-flash', '2026-08-16T16:00Z', 0.0415, 0.285],
    ['the last moment before the cut', 'deepseek-v4-flash', '2026-09-09T15:59:59.999Z', 0.0415, 0.285],
    ['the first moment after it', 'deepseek-v4-flash', '2026-09-09T16:00Z', 0.0297, 0.198],
  ])('%s', (_name, model, time, usd, cny) => {
    inTimeZone(zone);
    const request = { model, time: Date.parse(time) };
    expect(totals(request).spent).toEqual({ USD: near(usd), CNY: 0 });
    expect(totals(request, { currency: 'CNY', cnyPerUsd: 9 }).spent).toEqual({ USD: 0, CNY: near(cny) });
  });
});

test.each([
  ['2026-10-12T01:00Z', false, true],
  ['2026-10-12T04:00Z', true, false],
  ['2026-10-12T06:00Z', false, true],
  ['2026-10-12T10:00Z', true, false],
  ['2026-10-16T01:00Z', false, true],
  ['2026-10-11T01:00Z', false, false],
  ['2026-08-14T01:00Z', false, false],
  ['2026-08-22T01:00Z', false, true],
  ['2026-08-23T01:00Z', false, false],
  ['2026-10-07T01:00Z', false, false],
  ['2026-10-08T01:00Z', false, true],
])('just before %s, peak is %s, and from then it is %s', (time, before, from) => {
  expect([isPeak(Date.parse(time) - 1), isPeak(Date.parse(time))]).toEqual([before, from]);
});

test('listed prices agree with pi-ai’s own calculation, on both sides of each step', () => {
  const models = ['openai', 'anthropic', 'google']
    .flatMap(getBuiltinModels)
    .filter(({ cost }) => cost.cacheRead > 0);
  expect(models.filter(({ cost }) => cost.tiers).length).toBeGreaterThan(0);
  for (const model of models) {
    for (const prompt of [
      2000,
      ...(model.cost.tiers ?? []).flatMap(({ inputTokensAbove: step }) => [step, step + 1]),
    ]) {
      const tokens = { input: prompt - 1000, cacheRead: 1000, cacheWrite: 0, output: 500 };
      const { total } = calculateCost(model, { ...tokens, cost: {} });
      expect(totals({ provider: model.provider, model: model.id, ...tokens }).spent.USD).toEqual(near(total));
    }
  }
});

test.each([
  ['a relay', { provider: 'my-relay' }],
  ['an unknown model', { model: 'deepseek-v9' }],
  [
    'a model that the catalogue lists at zero',
    { provider: 'nvidia', model: getBuiltinModels('nvidia')[0].id },
  ],
  ['a name that every object has', { provider: 'constructor', model: 'name' }],
])('%s is unpriced, not free', (_name, route) => {
  expect(totals(route)).toMatchObject({ unpriced: 1, spent: { USD: 0, CNY: 0 } });
});

test('a request with no tokens does not make a total “at least”', () => {
  const failed = row({ provider: 'my-relay', outcome: 'failed' });
  expect(totalsOf([failed], pricerFor(preferences()))).toMatchObject({
    unpriced: 0,
    failed: 1,
    unreported: 0,
  });
});

test('a relay takes a vendor’s list when asked, with its multiplier and the peak hours', () => {
  const providers = [{ provider: 'my-relay', pricedAs: 'deepseek', multiplier: 0.5 }];
  expect(totals({ provider: 'my-relay' }, { providers }).spent.USD).toEqual(near(0.0297));
});

test('the user’s price wins, stays in its currency, and is converted only at the user’s rate', () => {
  const models = [{ ...FLASH, currency: 'CNY', input: 1, output: 5 }];
  expect(totals({}, { models }).spent).toEqual({ USD: 0, CNY: near(1.1) });
  expect(totals({}, { models, cnyPerUsd: 5.5 }).spent).toEqual({ USD: near(0.2), CNY: 0 });
});

test('a subscription is worth something and spends nothing, unless the user says otherwise', () => {
  const { id } = getBuiltinModels('opencode-go').find(({ cost }) => cost.input > 0);
  const route = { provider: 'opencode-go', model: id };
  const { spent, covered, coveredValue } = totals(route);
  expect({ spent, covered }).toEqual({ spent: { USD: 0, CNY: 0 }, covered: 1 });
  expect(coveredValue.USD).toBeGreaterThan(0);
  const providers = [{ provider: 'opencode-go', multiplier: 1, subscription: false }];
  expect(totals(route, { providers }).spent).toEqual(coveredValue);
});

test('what the cache saved, and what a failed attempt cost', () => {
  const { saved, wasted } = totals({ outcome: 'failed' });
  expect([saved.USD, wasted.USD]).toEqual([near(0.9 * (0.3 - 0.006)), near(0.0594)]);
});

test.each([
  ['kimi-coding', 1],
  ['zai-coding-cn', 1],
  ['qwen-token-plan', 1],
  ['dsh-opencode-go', 1],
  ['openai-codex', 1],
  ['my-coding', 0],
  ['team-token-plan', 0],
  ['openai-codex-relay', 0],
])('of a request to %s, %i is on a subscription', (provider, covered) => {
  expect(totalsOf([row({ ...TOKENS, provider })], pricerFor(preferences()))).toMatchObject({
    covered,
    unpriced: 1 - covered,
  });
});

test.each([
  ['deepseek-official', 'api.deepseek.com', 'deepseek-official'],
  ['deepseek-official', 'relay.example', 'deepseek-official@relay.example'],
  ['deepseek', 'api.deepseek.com:8443', 'deepseek'],
  ['deepseek', 'notdeepseek.com', 'deepseek@notdeepseek.com'],
  ['openai', 'eu.api.openai.com', 'openai'],
  ['openai', 'api.openai.com.relay.example', 'openai@api.openai.com.relay.example'],
  ['opencode-go', 'localhost:4000', 'opencode-go@localhost:4000'],
  ['azure', 'ours.openai.azure.com', 'azure'],
  ['my-relay', 'relay.example', 'my-relay'],
])('a request to %s at %s is booked under %s', (provider, address, booked) => {
  const [{ rows }] = withRelaysNamed(
    [{ rows: [row({ provider }), row({ provider: 'xai' })] }],
    [{ provider, address }],
  );
  expect(rows.map((each) => each.provider)).toEqual([booked, 'xai']);
});
