// @vitest-environment happy-dom
import { cleanup, render } from '@testing-library/preact';
import * as v from 'valibot';
import { afterEach, expect, test, vi } from 'vitest';
import { AppContext } from '../../components/app.ts';
import { Quotas } from '../../components/usage/Quotas.tsx';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { HostRefusal } from '../../lib/dsh/http.ts';
import { quotaReader } from '../../lib/dsh/quota.ts';
import { Quota } from '../../lib/usage/quota.ts';
import { Emitter } from '../../lib/util/emitter.ts';

afterEach(() => {
  cleanup();
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const RESET = '2027-01-05T00:00:00Z';
const windows = (percent) => ({
  rolling: { status: 'ok', percent, resetsAt: RESET },
  weekly: { status: 'ok', percent: 78, resetsAt: RESET },
  monthly: { status: 'rate-limited', percent: 99, resetsAt: RESET },
});
const refuse = (code, details?) => () => {
  throw new HostRefusal(code, 'No.', details);
};

/** A host on the current wire with these methods, in the shapes that their sources give. */
function hostWith(methods) {
  const posted = [];
  const read = quotaReader({
    wire: 'current',
    stream: async () => {},
    capabilities: new Capabilities('current', async (endpoint) =>
      endpoint in methods ? 'gateway/arguments-invalid' : 'gateway/invocation-unavailable',
    ),
    async call(method, { args }, schema) {
      posted.push(method);
      return v.parse(schema, (methods[method] ?? refuse('http/404'))(args));
    },
  });
  return { posted, read: async () => v.parse(Quota, await read()) };
}

const twoAccounts = () => ({
  'settings/describe': () => ({
    namespaces: [
      { ns: 'other', value: {} },
      {
        ns: 'opencode-go',
        value: {
          accounts: [
            { apiKeyEnv: 'GO_B', name: 'Spare' },
            { apiKeyEnv: 'GO_A', name: 'Work' },
          ],
        },
      },
    ],
  }),
  'opencodeGoUsage/read': () => ({
    ...windows(12),
    lastSwitch: { fromRef: 'GO_A', toRef: 'GO_B', reason: 'quota', at: 5 },
  }),
  'opencodeGoUsage/readAccount': ({ ref }) => windows(ref === 'GO_A' ? 100 : 0),
  'account/getBalance': () => ({
    status: 'ready',
    value: [{ currency: 'CNY', balance: '12.50' }],
    bonusWallets: [{ currency: 'USD', balance: '1' }],
  }),
});

test('a host with neither is sent no request that would fail', async () => {
  const { read, posted } = hostWith({});
  expect([await read(), posted]).toEqual([{ accounts: [] }, []]);
});

test('each account has its windows, and a fallback names them', async () => {
  expect(await hostWith(twoAccounts()).read()).toMatchObject({
    accounts: [
      {
        name: 'Spare',
        stale: false,
        value: { rolling: { percent: 12, resetsAt: Date.parse(RESET) }, monthly: { percent: 100 } },
      },
      { name: 'Work', value: { rolling: { percent: 100 } } },
    ],
    fallback: { from: 'Work', to: 'Spare', reason: 'quota' },
    balance: {
      value: [
        { currency: 'CNY', amount: 12.5, isBonus: false },
        { currency: 'USD', amount: 1, isBonus: true },
      ],
    },
  });
});

test('a failure keeps the last reading as stale, unless it may be another key’s', async () => {
  const methods = twoAccounts();
  const { read } = hostWith(methods);
  await read();
  methods['opencodeGoUsage/read'] = refuse('opencode-go/usage-unavailable', {
    retryable: true,
    retainPrevious: true,
  });
  methods['opencodeGoUsage/readAccount'] = refuse('opencode-go/usage-unavailable', {
    retryable: true,
    retainPrevious: false,
  });
  methods['account/getBalance'] = () => ({ status: 'failed' });
  const { accounts, balance } = await read();
  expect(accounts.map(({ stale, value }) => [stale, value?.rolling.percent])).toEqual([
    [true, 12],
    [true, undefined],
  ]);
  expect(balance).toMatchObject({ stale: true, value: [{ amount: 12.5 }, { amount: 1 }] });
  methods['account/getBalance'] = () => null;
  expect((await read()).balance).toBeUndefined();
});

test.each([
  [
    'the same source',
    12,
    refuse('opencode-go/usage-unavailable', { retryable: true, retainPrevious: true, source: 'one' }),
  ],
  [
    'another source',
    undefined,
    refuse('opencode-go/usage-unavailable', { retryable: true, retainPrevious: true, source: 'two' }),
  ],
  [
    'a cause that will stay',
    undefined,
    refuse('opencode-go/usage-unavailable', { retryable: false, retainPrevious: true, source: 'one' }),
  ],
  ['a proxy in between', 12, refuse('http/502')],
])('after failures with %s, the reading is %s', async (_cause, percent, failure) => {
  const methods = { 'opencodeGoUsage/read': () => ({ ...windows(12), source: 'one' }) };
  const { read } = hostWith(methods);
  await read();
  methods['opencodeGoUsage/read'] = failure;
  await read();
  expect((await read()).accounts.map(({ stale, value }) => [stale, value?.rolling.percent])).toEqual([
    [true, percent],
  ]);
});

test('the cards refresh each minute, and only while they can be seen', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const quota = { origin: 'http://localhost:1', ...(await hostWith(twoAccounts()).read()) };
  const asked = vi.fn(() => [quota]);
  const hub = { changed: new Emitter(), call: async (name) => (name === 'usage.quotas' ? asked() : {}) };
  const view = render(
    <AppContext.Provider value={{ hub, language: 'en', inPage: false }}>
      <Quotas />
    </AppContext.Provider>,
  );
  await view.findByText('OpenCode Go · Work');
  expect(view.container.textContent).toMatch(
    /OpenCode Go switched from Work to Spare.*out of quota.*12% used.*Topped up¥12\.50Bonus\$1\.00/,
  );
  vi.advanceTimersByTime(60_000);
  expect(asked).toHaveBeenCalledTimes(2);
  vi.spyOn(document, 'hidden', 'get').mockReturnValue(true);
  vi.advanceTimersByTime(180_000);
  expect(asked).toHaveBeenCalledTimes(2);
});
