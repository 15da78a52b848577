import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { hostFor } from '../../lib/dsh/dialects.ts';
import { readEndpoints } from '../../lib/dsh/endpoints.ts';
import { HostRefusal } from '../../lib/dsh/http.ts';
import { previewLog, readFacts, readFactsInBulk } from '../../lib/dsh/usage-log.ts';
import { stretchesOf } from '../../lib/usage/reading.ts';
import { loopback } from '../../testbed/net.ts';
import { converse, startHost } from '../support/stage.ts';
import { openTab } from '../usage/node-tab.ts';
import { ALIAS, ORIGIN, startHub } from '../usage/support.ts';
import { loggedCalls, providerCount, runWorkload } from '../usage/workload.ts';

const expectCount = (hub, calls) =>
  expect.poll(async () => (await hub.report()).totals).toMatchObject(providerCount(calls));
const overview = (hub) => hub.panel.call('usage.overview', {});
const untilSwept = (hub, progress = {}) =>
  expect.poll(async () => (await overview(hub)).hosts[0]?.progress).toMatchObject({ left: 0, ...progress });

async function sessionsOn(host, count) {
  const ids = [];
  for (let index = 0; index < count; index++) {
    ids.unshift(await host.createSession(`Session ${index}`));
    await converse(host, ids[0], `Prompt ${index}`);
  }
  return ids;
}

describe.each([
  ['real dsh', 'legacy'],
  ['the stand-in', 'current'],
])('on %s', (_name, wire) => {
  test('a cold read counts what the provider counted, wakes nothing, and is not repeated', async () => {
    const host = await startHost(wire, { fastRetries: true });
    await runWorkload(host, await sessionsOn(host, 2), 11);
    await host.stop();
    await host.start();

    const hub = startHub();
    const first = await openTab(host, hub.tab());
    await expectCount(hub, loggedCalls(host));
    await untilSwept(hub);
    expect(host.wakes?.length ?? (await host.call('host.describe', {})).attachedSessions).toBe(0);
    await first.close();

    hub.restart();
    const fetched = vi.spyOn(globalThis, 'fetch');
    onTestFinished(() => fetched.mockRestore());
    const second = await openTab(host, hub.tab());
    await untilSwept(hub, { total: 0 });
    expect([...second.reads, ...fetched.mock.calls.filter(([url]) => /export/.test(url))]).toEqual([]);

    await openTab(host, hub.tab(ALIAS, 2));
    await expect
      .poll(async () => (await overview(hub)).hosts.map(({ rows }) => rows))
      .toEqual(Array(2).fill(loggedCalls(host).length));
    await expectCount(hub, loggedCalls(host));
  });
});

test('the open session comes first, then the newest, and one tab of three reads the rest', async () => {
  const host = await startHost('current');
  const ids = await sessionsOn(host, 8);
  const hub = startHub();
  const tabs = [];
  for (const tabId of [1, 2, 3])
    tabs.push(await openTab(host, hub.tab(ORIGIN, tabId), { openSessionId: ids[5] }));
  await untilSwept(hub);
  const past = tabs
    .map(({ reads }) => reads.filter((id) => id !== ids[5]))
    .sort((a, b) => a.length - b.length);
  expect(tabs[0].reads[0]).toBe(ids[5]);
  expect(past).toEqual([[], [], ids.toSpliced(5, 1)]);
});

test('a read that is cut short goes on in another tab, and rows outlive their session', async () => {
  const host = await startHost('current');
  const ids = await sessionsOn(host, 8);
  const hub = startHub();
  const first = await openTab(host, hub.tab(), {
    onRead: (id) => ids.indexOf(id) >= 3 && new Promise(() => {}),
  });
  // With no session open, the newest is read ahead of the sweep.
  await expect.poll(async () => (await overview(hub)).hosts[0]?.progress).toEqual({ left: 5, total: 7 });
  await first.close();

  const without = (method, args) =>
    host.call(method, args).then((result) => (result.items ? { items: result.items.slice(1) } : result));
  const second = await openTab({ ...host, call: without }, hub.tab(ORIGIN, 2));
  await expectCount(hub, loggedCalls(host));
  expect(second.reads).toEqual(ids.slice(3));
});

test('a damaged log is listed as missing and left alone, and a passing fault is tried again', async () => {
  const host = await startHost('current');
  const [damaged, flaky] = await sessionsOn(host, 4);
  const faults = [new TypeError('Failed to fetch')];
  const hub = startHub();
  const tab = await openTab(host, hub.tab(), {
    onRead(id) {
      if (id === damaged) throw new HostRefusal('session/corrupt', 'The log is damaged.');
      if (id === flaky && faults.length > 0) throw faults.pop();
    },
  });
  await expectCount(
    hub,
    loggedCalls(host).filter(({ sessionId }) => sessionId !== damaged),
  );
  expect((await overview(hub)).missing).toMatchObject([{ title: 'Session 3', code: 'session/corrupt' }]);
  expect(await hub.session(damaged)).toBeUndefined();
  expect(tab.reads.filter((id) => id === damaged)).toHaveLength(1);
});

test('an open fork shows its own share from the start', async () => {
  const host = await startHost('current');
  const spend = (id, prompt) =>
    converse(host, id, `Spend ${prompt}`, { kind: 'text', text: 'Done.', usage: { prompt, completion: 0 } });
  const parent = await host.createSession('Parent');
  await spend(parent, 1000);
  const fork = await host.fork(parent);
  await spend(fork, 200);
  const hub = startHub();
  const { usage, reads } = await openTab(host, hub.tab(), { openSessionId: fork });
  await expect.poll(() => usage.lastRead.value?.ok).toBe(true);
  expect([reads[0], (await hub.session(fork)).own.input, (await hub.report()).totals.input]).toEqual([
    parent,
    200,
    1200,
  ]);
});

test('with past sessions switched off, only the open one and its subagents are read', async () => {
  const host = await startHost('current');
  const [open, past] = await sessionsOn(host, 2);
  const args = { description: 'A child', prompt: 'Help', run_in_background: false };
  await converse(
    host,
    open,
    'Delegate',
    { kind: 'tool', name: 'subagent', args },
    { kind: 'text', text: 'Done.' },
  );
  const hub = startHub();
  await hub.panel.call('settings.switch', { name: 'usage-history', on: false });
  const { reads } = await openTab(host, hub.tab(), { openSessionId: open });
  await untilSwept(hub);
  expect((await hub.session(open)).withSubagents.requests).toBe(4);
  expect(reads).not.toContain(past);
});

test('with past sessions switched off and none open, none is read', async () => {
  const host = await startHost('current');
  await sessionsOn(host, 1);
  const hub = startHub();
  await hub.panel.call('settings.switch', { name: 'usage-history', on: false });
  const { reads } = await openTab(host, hub.tab());
  await untilSwept(hub);
  expect(reads).toEqual([]);
});

test('a session that dsh wakes is read again, for the mark that this adds to its log', async () => {
  const host = await startHost('current');
  const [id] = await sessionsOn(host, 1);
  const hub = startHub();
  const { reads, notices } = await openTab(host, hub.tab(), { openSessionId: id });
  await untilSwept(hub);
  notices.emit({ kind: 'added', sessionId: id });
  await expect.poll(() => reads).toEqual([id, id]);
});

test('reading stops when nothing can be stored', async () => {
  const host = await startHost('current');
  const ids = await sessionsOn(host, 20);
  const hub = startHub();
  const client = hub.tab();
  const refused = Promise.withResolvers();
  let sweeps = 0;
  const call = (name, input) => {
    if (name === 'usage.claim' && ++sweeps === 2) refused.resolve();
    return name === 'usage.record'
      ? Promise.reject(new Error('The disk is full.'))
      : client.call(name, input);
  };
  const { reads } = await openTab(host, { ...client, call });
  await refused.promise;
  expect(reads).toContain(ids[0]);
  expect(reads).not.toContain(ids.at(-1));
});

test('on real dsh, a log’s archive tells what its history pages tell', async () => {
  const dsh = await startHost('legacy', { fastRetries: true });
  const ids = await sessionsOn(dsh, 1);
  await runWorkload(dsh, ids, 3);
  await dsh.prompt(ids[0], dsh.provider.script('Left waiting', { kind: 'silence' }));
  await expect.poll(() => dsh.provider.calls.at(-1).reply).toBe('silence');
  const baseUrl = `${loopback(dsh.port)}/`;
  const host = hostFor('legacy', baseUrl, () => {});
  const rowsIn = (facts) => [...stretchesOf(facts)];
  for (const session of await host.listSessions()) {
    const bulk = await readFactsInBulk(host, baseUrl, { ...session, running: false });
    const { facts } = await readFacts(host, session, undefined, new AbortController().signal);
    expect(bulk && rowsIn(bulk)).toEqual(session.running ? undefined : rowsIn(facts));
  }
});

test('on real dsh, a provider with a vendor’s id and another address has no price', async () => {
  const dsh = await startHost('legacy');
  const [id] = await sessionsOn(dsh, 1);
  const baseURL = 'https://Relay.example/sk-secret/v1?key=1';
  await dsh.call('settings.update', { ns: 'llm-deepseek', patch: { baseURL } });
  await dsh.call('settings.update', {
    ns: 'llm-pi-ai',
    patch: { providers: { openai: { baseURL }, xai: {} } },
  });
  const endpoints = await readEndpoints(hostFor('legacy', `${loopback(dsh.port)}/`, () => {}));
  // dsh lists its adapters in the order in which they happened to load.
  expect(endpoints.toSorted((a, b) => a.provider.localeCompare(b.provider))).toEqual([
    { provider: 'deepseek-official', address: 'relay.example' },
    { provider: 'openai', address: 'relay.example' },
  ]);
  const hub = startHub();
  await openTab(dsh, hub.tab(), { openSessionId: id });
  await expect
    .poll(() => hub.report({ by: 'provider' }))
    .toMatchObject({
      totals: { requests: 1, unpriced: 1 },
      parts: [{ key: 'deepseek-official@relay.example' }],
    });
});

test('a preview has a session’s rows and folder, none of a fork’s copies, and nothing of a large log', async () => {
  const host = await startHost('legacy');
  const [parent] = await sessionsOn(host, 1);
  const fork = await host.fork(parent);
  const baseUrl = `${loopback(host.port)}/`;
  const dialect = hostFor('legacy', baseUrl, () => {});
  const listed = (await dialect.listSessions()).find(({ sessionId }) => sessionId === parent);
  const [{ rows }] = stretchesOf((await readFacts(dialect, listed, undefined)).facts);
  expect(rows).toHaveLength(1);
  expect(await previewLog(baseUrl, parent)).toMatchObject({ rows, cwd: listed.cwd });
  expect((await previewLog(baseUrl, fork)).rows).toEqual([]);

  await converse(host, parent, 'At length', { kind: 'text', text: randomBytes(300_000).toString('base64') });
  await expect(previewLog(baseUrl, parent)).rejects.toThrow();
  expect(await readFactsInBulk(dialect, baseUrl, listed)).toBeDefined();
});

test.each([
  ['http/403', 'resolves'],
  ['http/401', 'rejects'],
  ['http/502', 'rejects'],
])('asking for the providers’ addresses %s: it %s', async (code, outcome) => {
  const host = {
    wire: 'legacy',
    capabilities: new Capabilities('legacy'),
    call: () => Promise.reject(new HostRefusal(code, '')),
  };
  await expect(readEndpoints(host))[outcome].toEqual(outcome === 'resolves' ? [] : new HostRefusal(code, ''));
});
