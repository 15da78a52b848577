import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { invoke, openStream, UNAVAILABLE_CODE } from '../../lib/dsh/invoke.ts';
import { getForms, OPERATION_NAMES, OPERATIONS } from '../../lib/dsh/operations.ts';
import { limitationText } from '../../lib/i18n/limitations.ts';
import { COMPANION_FOLDER } from '../../scripts/lib/paths.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { connectTo } from '../support/companion.ts';
import { NO_BALANCE, runTurn } from '../support/faults.ts';
import { startRig } from '../support/inbox-rig.ts';
import { converse } from '../support/stage.ts';

/** A removed endpoint is renamed on its way to the host, so the refusal is the host's own. */
const removal = vi.hoisted(() => ({ endpoints: [], calls: [] }));
vi.mock('../../lib/dsh/post-call.ts', async (original) => {
  const real = await original();
  const postCall = (channel, method, ...rest) => {
    const isRemoved = removal.endpoints.includes(method);
    if (isRemoved) removal.calls.push(method);
    return real.postCall(channel, isRemoved ? `${method}Removed` : method, ...rest);
  };
  return { ...real, postCall };
});

function removeEndpoints(endpoints) {
  Object.assign(removal, { endpoints, calls: [] });
  const { send } = WebSocket.prototype;
  const spy = vi.spyOn(WebSocket.prototype, 'send').mockImplementation(function (text) {
    const frame = JSON.parse(text);
    if (endpoints.includes(frame.endpoint)) frame.endpoint += 'Removed';
    send.call(this, JSON.stringify(frame));
  });
  onTestFinished(() => {
    removal.endpoints = [];
    spy.mockRestore();
  });
}

const host = await startDsh({ fastRetries: true });
afterAll(host.close);

async function expectCard(rig) {
  const sessionId = await runTurn(host, 'Failing', NO_BALANCE);
  await expect.poll(() => rig.cards(sessionId)).toMatchObject([{ failure: { status: 402 } }]);
}

describe('Limited: without an endpoint', () => {
  const names = OPERATION_NAMES.filter(
    (name) => !OPERATIONS[name].isOptional && getForms(name, host.wire).length > 0,
  );

  test.each(names)('%s is named, is not called again, and leaves the rest working', async (name) => {
    const endpoints = getForms(name, host.wire).map(({ endpoint }) => endpoint);
    removeEndpoints(endpoints);
    const rig = startRig();
    const { connection } = await rig.connectTab(host);
    const useOperation = () =>
      OPERATIONS[name].kind === 'stream'
        ? openStream(connection.host, name, {}, () => {}, AbortSignal.timeout(10_000))
        : invoke(connection.host, name, {}, v.unknown());
    // Only the current protocol can tell before the first use.
    if (host.wire === 'legacy') await useOperation().catch(() => {});
    await expect.poll(() => connection.unavailableOperations.value).toEqual([name]);
    expect([limitationText.en.effects[name], limitationText.zh.effects[name]]).not.toContain(undefined);

    const callCount = removal.calls.length;
    await expect(useOperation()).rejects.toMatchObject({ code: UNAVAILABLE_CODE });
    if (name !== 'listSessions' && name !== 'readHistory') await expectCard(rig);
    expect([removal.calls.length, connection.unavailableOperations.value]).toEqual([callCount, [name]]);
  });
});

describe('Limited: without an event', () => {
  const dropFrames = (pattern, dropped) => (frame) => {
    const name = frame.payload?.type ?? frame.value?.event ?? frame.value?.type ?? '';
    return pattern.test(name) ? void dropped.push(name) : frame;
  };

  test.each([
    ['an error', /error$/],
    ['a new session', /added$/],
    ['a projection', /projection$/],
  ])('a failure gets its card with no notice of %s', async (_name, pattern) => {
    const [rig, dropped] = [startRig(), []];
    const { connection } = await rig.openTab(host, undefined, dropFrames(pattern, dropped));
    await expectCard(rig);
    expect([dropped.length > 0, connection.unavailableOperations.value]).toEqual([true, []]);
  });

  test('a turn with no notice of its status is a limitation, and its failure gets a card', async () => {
    const [rig, sessionId] = [startRig(), await host.createSession('Idle')];
    const { connection } = await rig.openTab(host, undefined, dropFrames(/status$/, []));
    await converse(host, sessionId, 'Fail', NO_BALANCE);
    await expect.poll(() => rig.cards(sessionId)).toHaveLength(1);
    // What the page script passes on of the session that dsh shows.
    const event = (await host.events(sessionId)).find(({ type }) => type === 'turn/start');
    connection.host.notices.emit({ kind: 'event', sessionId, event });
    await expect.poll(() => connection.unavailableOperations.value).toEqual(['watchSessionStatus']);
  });
});

describe('Limited: a companion hook without its event', () => {
  /** Restarts the host with a companion that listens to other names than dsh emits. */
  async function installCompanionWithout(eventPattern) {
    const directory = join(host.workspace, 'companion');
    await cp(COMPANION_FOLDER, directory, { recursive: true });
    const path = join(directory, 'start.js');
    const listener = new RegExp(`(\\.on\\(\\s*["'\`](?:${eventPattern}))(?=["'\`])`, 'g');
    await writeFile(path, (await readFile(path, 'utf8')).replace(listener, '$1-removed'));
    await host.stop();
    await host.patchProfile({ insert: [{ id: 'lifeline-companion', name: join(directory, 'index.js') }] });
    await host.start();
  }

  test.each([
    ['agent/request', ['requests']],
    ['agent/request-(error|finish)', ['requests']],
    ['agent/status', ['requests']],
    ['agent/inbox/claimed', ['requests']],
    ['llm/stream', ['journal', 'pacing', 'requests', 'token-counts']],
    ['no-event', []],
  ])('without %s, a failed turn marks %j as no-match', async (eventPattern, expectedIds) => {
    await installCompanionWithout(eventPattern);
    const companion = await connectTo(host);
    onTestFinished(companion.close);
    await companion.call('configure', { hold: false });
    await runTurn(host, 'Failing', NO_BALANCE);
    const listIds = (expectedState) =>
      companion.status.value.hello.hooks
        .flatMap(({ id, state }) => (state === expectedState ? id : []))
        .sort();
    await expect.poll(() => listIds('no-match')).toEqual(expectedIds);
    await expect.poll(() => listIds('active').includes('requests')).toBe(expectedIds.length === 0);
  });
});
