import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { DEFAULT_SETTINGS } from '../../lib/companion/settings.ts';
import { connectCompanion } from '../../lib/dsh/companion.ts';
import { COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { updateSettings } from '../../testbed/dsh/commands.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { poll } from '../../testbed/poll.ts';
import { connectAdapter } from './page-port.ts';

export const FLASH = { provider: 'deepseek-official', model: 'deepseek-v4-flash' };
export const PRO = { ...FLASH, model: 'deepseek-v4-pro' };
export const OTHER = { ...FLASH, model: 'another-model' };
export const OK = { kind: 'text', text: 'All done here.' };
export const status = (code, more = {}) => ({ kind: 'status', status: code, ...more });
export const gapsOf = (calls) => calls.slice(1).map((call, index) => call.time - calls[index].time);

/** The extension's own client on a real host, hearing its pushes as a tab would. */
export async function connectTo(dsh) {
  const { adapter, baseUrl, close } = await connectAdapter(dsh);
  const client = connectCompanion(adapter, { baseUrl, hasSign: () => true }, new AbortController().signal);
  await client.refresh();
  return { ...client, adapter, close };
}

/** Releases differ in their built-in models, so the tests' own are configured. */
export async function configureModels(dsh) {
  await updateSettings(dsh, 'llm-deepseek', {
    models: [FLASH, PRO, OTHER].map(({ model }) => ({ id: model })),
  });
  await updateSettings(dsh, 'agent-default-model', FLASH);
}

/** One real dsh with the packed companion for the enclosing suite. Each test leaves it as it found it. */
export function useCompanionHost(options = {}) {
  let turns = 0;
  const rig = {
    get state() {
      return rig.client.status.value.state;
    },
    async reconnect() {
      rig.client?.close();
      rig.client = await connectTo(rig.dsh);
    },
    async configure(change) {
      await rig.client.call('configure', change);
      const { rateLimits: _, ...defaults } = DEFAULT_SETTINGS;
      const rateLimit = { provider: FLASH.provider, perMinute: null };
      onTestFinished(() => rig.client.call('configure', { ...defaults, rateLimit }));
    },
    script: (...replies) => rig.dsh.provider.script(`Scripted prompt ${++turns}.`, ...replies),
    /** Starts a turn in a new session, which has a title and so makes no call for one. */
    async start(...replies) {
      const sessionId = await rig.dsh.createSession(`Session ${turns + 1}`);
      await rig.dsh.prompt(sessionId, rig.script(...replies));
      onTestFinished(() => rig.dsh.cancel(sessionId).catch(() => {}));
      return sessionId;
    },
    /** The session's hold, or a subagent's under it, once there is one other than `earlier`. */
    held: (sessionId, earlier?) =>
      poll('a hold', () =>
        rig.state.holds.find(
          (hold) => [hold.sessionId, ...hold.ancestors].includes(sessionId) && hold.id !== earlier?.id,
        ),
      ),
    decide: ({ id }, action, route?) => rig.client.call('decide', { id, action, route }),
    calls: (sessionId) =>
      rig.dsh.provider.calls.filter((call) => call.sessionId === sessionId && call.purpose === 'chat'),
    async ending(sessionId) {
      await rig.dsh.idle(sessionId);
      return (await rig.dsh.events(sessionId)).findLast(({ type }) => type === 'turn/end').data.reason.kind;
    },
  };
  beforeAll(async () => {
    rig.dsh = await startDsh({ plugins: [COMPANION_TARBALL], fastRetries: true, ...options });
    await configureModels(rig.dsh);
    await rig.reconnect();
    expect(rig.client.status.value.kind).toBe('ready');
  });
  afterAll(async () => {
    rig.client?.close();
    await rig.dsh?.close();
  });
  return rig;
}

/** A provider reply that starts a subagent on `prompt`. */
export const delegate = (prompt, inBackground, description = 'Check the figures') => ({
  kind: 'tool',
  name: 'subagent',
  args: { description, prompt, run_in_background: inBackground },
});

/** What a request asks of the model. Some releases add bookkeeping that differs from attempt to attempt. */
export function getConversation({ body }) {
  const { model, system, messages, tools } = JSON.parse(body);
  return JSON.stringify({ model, system, messages, tools });
}
