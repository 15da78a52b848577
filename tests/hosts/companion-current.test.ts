import { rm } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import * as v from 'valibot';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectCompanion } from '../../lib/dsh/companion.ts';
import { currentHost } from '../../lib/dsh/current/host.ts';
import { loadCompanion } from '../../testbed/dsh/cordis-host.ts';
import { poll } from '../../testbed/poll.ts';
import { Gateway } from '../../testbed/stand-in/host/gateway.ts';
import { loadSchemas } from '../../testbed/stand-in/host/schemas.ts';
import { pinnedFile } from '../../testbed/stand-in/pinned.ts';
import { FLASH, PRO } from '../support/companion.ts';

const { isJsonValue } = await import(pathToFileURL(pinnedFile('dsh-util-values/lib/index.js')).href);

/** The extension's client on the current wire, through the stand-in's gateway. */
async function clientOf(endpoints) {
  const gateway = new Gateway(endpoints, await loadSchemas());
  const life = new AbortController();
  const lossless = (value) => {
    if (!isJsonValue(value)) gateway.violations.push('not lossless JSON');
    return value;
  };
  const call = async (method, payload, schema) =>
    v.parse(schema, lossless(await gateway.call(method, payload)));
  const host = currentHost(call, async ({ type, id, endpoint, args }) => {
    if (type !== 'open-stream') return;
    const send = (frame) => host.accept({ stream: id, frame });
    try {
      for await (const item of gateway.open(endpoint, { args }, life.signal)) {
        send({ type: 'item', value: lossless(item) });
      }
      send({ type: 'end' });
    } catch ({ code, message }) {
      send({ type: 'error', error: { code, message } });
    }
  });
  const client = connectCompanion(host, { baseUrl: 'http://phone.test/', hasSign: () => false }, life.signal);
  onTestFinished(() => {
    life.abort();
    expect(gateway.violations).toEqual([]);
  });
  await client.refresh();
  return client;
}

async function start(services?) {
  const plugin = await loadCompanion(services);
  onTestFinished(plugin.unload);
  const client = await clientOf(plugin.endpoints);
  const agent = { session: { id: 'session-1', seq: 7, header: {} } };
  const step = { agent, turn: 1, step: 1, signal: new AbortController().signal };
  const request = () => plugin.ctx.waterfall('agent/request', { ...step }, async () => FLASH);
  async function fail(more = {}) {
    const { provider } = await request();
    const failure = { code: 'QUOTA', status: 402, message: 'No balance' };
    return plugin.ctx.waterfall(
      'agent/request-error',
      { ...step, provider, failure, ...more },
      async () => {},
    );
  }
  const held = () => poll('a hold', () => client.status.value.state.holds[0]);
  const hook = (id) => client.status.value.hello.hooks.find((each) => each.id === id);
  return { ...plugin, client, request, fail, held, hook };
}

test('a hold comes down the stream, and a decision goes up once', async () => {
  const { client, fail, held } = await start();
  const recovery = fail();
  const { id, failure } = await held();
  expect(failure).toEqual({ code: 'QUOTA', status: 402, message: 'No balance' });
  expect(await client.call('decide', { id, action: 'retry' })).toBe('accepted');
  expect(await client.call('decide', { id, action: 'give-up' })).toBe('settled');
  expect(await recovery).toEqual({ kind: 'retry' });
  await expect.poll(() => client.status.value.state.holds).toEqual([]);
});

test("another model is chosen through dsh's session controller, sparing the default", async () => {
  const [selected, saved] = [[], []];
  const agentDefaultModel = new (class {
    async saveSelection(selection) {
      saved.push(selection);
    }
  })();
  const selectModel = (request) => selected.push(request) && agentDefaultModel.saveSelection(request);
  const { client, fail, held, request } = await start({
    agentDefaultModel,
    sessionController: { selectModel },
  });
  const recovery = fail();
  await client.call('decide', { id: (await held()).id, action: 'retry', route: PRO });
  await recovery;
  expect([await request(), selected, saved]).toEqual([PRO, [{ sessionId: 'session-1', ...PRO }], []]);
  await agentDefaultModel.saveSelection(FLASH);
  expect([await request(), saved]).toEqual([FLASH, [FLASH]]);
});

test('unloading releases a hold and ends the stream', async () => {
  const { client, fail, held, unload } = await start();
  const recovery = fail();
  await held();
  await unload();
  expect(await recovery).toBeUndefined();
  await expect.poll(() => client.status.value).toEqual({ kind: 'absent' });
});

test("a fault of the companion leaves dsh's own outcome, and shows", async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { client, ctx, folder, fail, hook } = await start();
  expect(await fail({ agent: {} })).toBeUndefined();

  await rm(folder, { recursive: true });
  const chunks = [{ type: 'finish', reason: { kind: 'stop' } }];
  const stream = ctx.waterfall('llm/stream', { ...FLASH, purpose: 'session-title' }, () =>
    ReadableStream.from(chunks),
  );
  expect(await Array.fromAsync(stream)).toEqual(chunks);
  await expect(client.call('configure', { hold: false })).rejects.toThrow('ENOENT');
  await expect.poll(() => [hook('requests').state, hook('journal').state]).toEqual(['failed', 'failed']);
  expect(client.status.value.state.settings.hold).toBe(true);
});

test('a host with no companion, and one with a later one, are told apart', async () => {
  expect((await clientOf(new Map())).status.value).toEqual({ kind: 'absent' });
  async function* open() {
    yield { hello: { protocol: 99, version: '9.0.0' }, state: 'of another shape' };
    await new Promise(() => {});
  }
  const later = await clientOf(new Map([['lifeline/watch', { params: [], open }]]));
  expect(later.status.value).toEqual({ kind: 'other-version', protocol: 99, version: '9.0.0' });
});
