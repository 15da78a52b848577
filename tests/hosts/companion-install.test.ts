import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { PACKAGE_NAME } from '../../lib/companion/names.ts';
import project from '../../package.json' with { type: 'json' };
import { COMPANION_FOLDER, COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { readFiles, writeCompanionRepository } from '../../scripts/lib/release.ts';
import { loopback } from '../../testbed/net.ts';
import { OK, PRO, status, useCompanionHost } from '../support/companion.ts';
import { converse } from '../support/stage.ts';

// These tests follow one host from install to removal, in order.
const rig = useCompanionHost({ trustedHosts: ['phone.test'] });
const profile = (...path) => join(rig.dsh.home, 'profiles/web', ...path);
const SETTINGS_FILE = `${PACKAGE_NAME}.json`;
const hookOf = (id) => rig.client.status.value.hello.hooks.find((hook) => hook.id === id);
const versionOf = () => rig.client.status.value.hello.version;
const fractional = { ...OK, usage: { prompt: 10.5, completion: 3.2 } };
const written = [];

async function restart(meanwhile = () => {}) {
  await rig.dsh.stop();
  await meanwhile();
  await rig.dsh.start();
  await rig.reconnect();
}

/** Installs the companion from a git URL, as a release of this version that says so in its answers. */
async function upgradeTo(version) {
  const files = readFiles(COMPANION_FOLDER);
  for (const name of ['package.json', 'start.js'])
    files[name] = Buffer.from(String(files[name]).replace(`"${project.version}"`, `"${version}"`));
  await rig.dsh.plugin('add', `git+${pathToFileURL(writeCompanionRepository(rig.dsh.workspace, files))}`);
}

function post(channel, payload, headers) {
  const body = JSON.stringify({ type: 'client-request', rpcId: 'test', method: 'call', payload });
  const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
  return new Promise((resolve, reject) => {
    request(`${loopback(rig.dsh.port)}/${channel}/call`, options, async (response) => {
      const reply = await text(response);
      resolve(response.statusCode === 200 ? JSON.parse(reply).result.value : response.statusCode);
    })
      .on('error', reject)
      .end(body);
  });
}

test('the page script comes first in the page', async () => {
  const response = await fetch(loopback(rig.dsh.port));
  expect(response.headers.get('content-type')).toContain('utf-8');
  expect(await response.text()).toMatch(/<head><meta name="dsh-lifeline-companion" content="\d+"><script>/);
});

test("calls pass dsh's own fence, and settings come from loopback only", async () => {
  const configure = { call: 'configure', input: { hold: false } };
  const phone = { host: `phone.test:${rig.dsh.port}` };
  expect(await post('lifeline', { call: 'snapshot', input: {} }, phone)).toHaveProperty('value.hello');
  expect(await post('lifeline', configure, phone)).toHaveProperty('error');
  expect(await post('lifeline-local', configure, phone)).toBe(403);
  expect(await post('lifeline', configure, { host: 'stranger.test' })).toBe(403);
  expect(await post('lifeline-local', configure, { origin: 'http://stranger.test' })).toBe(403);
  for (const input of [{ turnCap: -1 }, { intervalMs: '5' }, { unknown: 1 }, null]) {
    expect(await post('lifeline-local', { call: 'configure', input })).toHaveProperty('error');
  }
  expect(await post('lifeline', 'nonsense')).toHaveProperty('error');
  await rig.client.refresh();
  expect(rig.state.settings.hold).toBe(true);
});

test('a token count that is not whole is rounded (H1)', async () => {
  const sessionId = await rig.start(fractional);
  await rig.dsh.idle(sessionId);
  const { usage } = (await rig.dsh.events(sessionId)).find(({ type }) => type === 'assistant/message').data;
  expect(usage).toEqual({ inputTokens: 11, outputTokens: 3 });
  written.push(sessionId);
});

test('the journal and settings outlast an upgrade of a stopped dsh from a git URL, and another plugin', async () => {
  const untitled = await rig.dsh.createSession();
  await converse(rig.dsh, untitled, 'Give this a title');
  await expect.poll(() => rig.state.journalEnd).not.toBe('start');
  expect(existsSync(join(rig.dsh.home, SETTINGS_FILE))).toBe(false);
  await rig.client.call('configure', { timeoutSeconds: 77, fallbacks: [PRO] });
  const { usage } = rig.dsh.provider.calls.find(({ purpose }) => purpose === 'title');
  const fellBack = await rig.start(status(402), OK);
  await rig.dsh.idle(fellBack);
  const held = await rig.start(status(400));
  await rig.decide(await rig.held(held), 'retry', PRO);
  await expect.poll(() => rig.calls(held).length).toBe(2);
  await rig.held(held);
  written.push(untitled, fellBack, held);

  const neighbour = join(rig.dsh.workspace, 'neighbour');
  await mkdir(neighbour);
  await writeFile(join(neighbour, 'package.json'), '{"name":"neighbour","version":"1.0.0"}');
  await restart(async () => {
    await upgradeTo('7.0.0');
    await rig.dsh.plugin('add', `file:${neighbour}`);
  });
  expect([versionOf(), rig.state.settings.timeoutSeconds]).toEqual(['7.0.0', 77]);
  const { calls, cursor } = await rig.client.call('journal', {});
  const tokens = { input: usage.prompt - usage.cached, cacheRead: usage.cached, output: usage.completion };
  expect(calls).toMatchObject([{ sessionId: untitled, purpose: 'title', ok: true, tokens }]);
  expect((await rig.client.call('journal', { cursor })).calls).toEqual([]);
});

test('installed from a git URL, it holds a failed request and resends it in place', async () => {
  expect(await readFile(profile('package.json'), 'utf8')).toContain('git+file://');
  const sessionId = await rig.start(status(400), OK);
  await rig.decide(await rig.held(sessionId), 'retry');
  expect(await rig.ending(sessionId)).toBe('completed');
  expect(rig.calls(sessionId).map(({ body }) => body)).toEqual(Array(2).fill(rig.calls(sessionId)[0].body));
});

test('they outlast an upgrade of a running dsh from a tarball, with what came before its restart', async () => {
  const { journalEnd } = rig.state;
  await rig.dsh.plugin('add', COMPANION_TARBALL);
  await rig.client.call('configure', { turnCap: 4 });
  await converse(rig.dsh, await rig.dsh.createSession(), 'Give this a title too');
  await expect.poll(() => rig.state.journalEnd).not.toBe(journalEnd);
  await restart();
  expect(versionOf()).toBe(project.version);
  expect(rig.state.settings).toMatchObject({ timeoutSeconds: 77, turnCap: 4 });
  expect((await rig.client.call('journal', {})).calls).toHaveLength(2);
});

test('a search index that failed to open is tried again (D20), and unloading releases a hold', async () => {
  const blocker = join(rig.dsh.workspace, 'index');
  const search = {
    id: 'session-query-sqlite',
    config: { path: join(blocker, 'db'), openAt: 'first-search' },
  };
  const patch = (...rows) => writeFile(profile('cordis.patch.yml'), JSON.stringify(rows));
  const searchTwice = async () => {
    const tryIt = () =>
      rig.dsh.call('session.search', { query: 'title' }).then(
        () => 'found',
        () => 'failed',
      );
    const first = await tryIt();
    await rm(blocker);
    await mkdir(blocker);
    const second = await tryIt();
    await rm(blocker, { recursive: true });
    await writeFile(blocker, '');
    return [first, second];
  };
  await writeFile(blocker, '');
  await restart(() => patch(search));
  expect(await searchTwice()).toEqual(['failed', 'found']);
  await expect.poll(() => hookOf('search-index').count).toBe(1);

  const sessionId = await rig.start(status(400));
  await rig.held(sessionId);
  await patch(search, { id: 'lifeline-companion', disabled: true });
  expect(await rig.ending(sessionId)).toBe('error');
  await expect.poll(() => rig.client.status.value.kind).toBe('absent');

  // A companion that cannot load leaves a stock dsh, which shows the fault.
  await restart(async () => {
    await patch(search);
    await rm(profile('node_modules', PACKAGE_NAME, 'start.js'));
  });
  expect(rig.client.status.value.kind).toBe('absent');
  expect(await rig.ending(await rig.start(OK))).toBe('completed');
  expect(await searchTwice()).toEqual(['failed', 'failed']);
});

test('removal leaves only the settings that the user changed, and stock dsh opens the sessions', async () => {
  await restart(() => rig.dsh.plugin('remove', PACKAGE_NAME));
  const files = await readdir(rig.dsh.home, { recursive: true });
  expect(
    files.filter((path) => path.replace(/^sessions\/[^/]+|^storages.*/, '').includes('lifeline')),
  ).toEqual([SETTINGS_FILE]);
  for (const path of [profile('package.json'), join(rig.dsh.home, 'settings.yaml')]) {
    expect(await readFile(path, 'utf8')).not.toContain(PACKAGE_NAME);
  }
  expect(written).toHaveLength(4);
  for (const sessionId of written) {
    await converse(rig.dsh, sessionId, 'Still there?', OK);
    expect(await rig.ending(sessionId)).toBe('completed');
  }

  const spoilt = await rig.start(fractional);
  await expect.poll(() => rig.dsh.events(spoilt).catch(() => 'refused')).toBe('refused');
});
