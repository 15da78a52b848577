import { expect, test } from 'vitest';
import { createSites } from '../../lib/hub/sites.ts';
import { answer } from '../../lib/messages/rpc.ts';

function sitesWith(...granted) {
  const stored = new Map();
  const grantOf = (origin) => origin.replace(/:\d+$/, '');
  const grants = {
    list: async () => granted,
    covers: async (origin) => granted.includes(grantOf(origin)),
    revoke: async (origin) => granted.splice(granted.indexOf(grantOf(origin)), 1),
    onChange() {},
  };
  const durable = { get: async (key) => stored.get(key), set: async (key, value) => stored.set(key, value) };
  const { procedures } = createSites({ platform: { durable, grants }, tabs: { announce() {} } });
  return (call, input, caller = 'extension') => answer(procedures, { call, input }, caller);
}

test('a grant made in the browser is listed, and gives way to the ports that are known', async () => {
  const ask = sitesWith('http://lab');
  expect((await ask('sites.list', { open: [] })).value).toEqual([
    { origin: 'http://lab', name: '', allowed: true },
  ]);
  await ask('sites.save', { origin: 'http://LAB:3080/dsh/', name: '\u3000Home \n lab ' });
  await ask('sites.save', { origin: 'http://lab:3080' });
  expect((await ask('sites.list', { open: [] })).value).toEqual([
    { origin: 'http://lab:3080', name: 'Home lab', allowed: true },
  ]);
});

test('removing a host removes all its ports, and no other host', async () => {
  const ask = sitesWith('http://lab', 'https://lab');
  for (const origin of ['http://lab:1', 'http://lab:2', 'https://lab:3']) await ask('sites.save', { origin });
  await ask('sites.remove', { origin: 'http://lab:1' });
  const { value } = await ask('sites.list', { open: ['http://lab:2'] });
  expect(value.map(({ origin }) => origin)).toEqual(['https://lab:3']);
});

test('a page learns only its own name, and changes nothing', async () => {
  const ask = sitesWith();
  const page = { origin: 'http://a:1', tabId: 1 };
  await ask('sites.save', { origin: 'http://a:1', name: 'A' });
  await ask('sites.save', { origin: 'http://a:2', name: 'B' });
  expect(await ask('sites.names', {}, page)).toEqual({ value: { 'http://a:1': 'A' } });
  for (const call of ['sites.save', 'sites.remove'])
    expect(await ask(call, page, page)).toHaveProperty('error');
  expect(await ask('sites.save', { origin: 'http://a:1', name: 'x'.repeat(61) })).toEqual({
    error: 'A name has at most 60 characters.',
  });
});
