import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { findDsh } from '../../lib/dsh/find.ts';
import { OLDEST_SAFARI } from '../../lib/engine/floor.ts';
import { GAPS } from '../../lib/engine/gaps.ts';
import { lackingApis } from '../../testbed/api-scan.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { loopback } from '../../testbed/net.ts';
import { OK, status, useCompanionHost } from '../support/companion.ts';
import { runTurn } from '../support/faults.ts';
import { connectAdapter, logIn } from '../support/page-port.ts';

const FLOORS = { safari: Number(OLDEST_SAFARI), chrome: 116, firefox: 140 };
/** Read in the bundles: dsh tests for the first, and the others are methods of its own, or of zod, with the same name. */
const HARMLESS_APIS = [
  'Error.captureStackTrace',
  '.adopt()',
  '.dispose()',
  '.drop()',
  '.fromBase64()',
  '.fromHex()',
  '.intersection()',
  '.union()',
  '.use()',
];
/** Only in the worker of the PDF preview, which no page script reaches. */
const WORKER_APIS = ['.transferToFixedLength()', 'ImageDecoder.isTypeSupported'];
/** These come with the fills of `Iterator`, `Map.prototype.getOrInsertComputed` and `Uint8Array.fromBase64`. */
const FILLED_METHODS = ['.take()', '.toArray()', '.getOrInsert()', '.toBase64()', '.toHex()'];
/** dsh's own heartbeat ends a socket within 6 s of its last pong. */
const HEARTBEAT_WAIT_MS = 9000;

const stock = await startDsh();
afterAll(stock.close);
const rig = useCompanionHost();
const getHookStates = () =>
  Object.fromEntries(rig.client.status.value.hello.hooks.map(({ id, state }) => [id, state]));

/** Searches once while a file blocks the index's directory, and once more after that. Later releases have a new index. */
async function searchAfterFailedOpen(host, hasOldIndex) {
  const blocker = join(host.workspace, 'index');
  const path = join(blocker, 'db');
  await writeFile(blocker, '');
  await host.stop();
  await host.patchProfile(
    hasOldIndex
      ? { id: 'session-query-sqlite', config: { path, openAt: 'first-search' } }
      : { id: 'session-search-sqlite', config: { indexPath: path, warmup: false } },
  );
  await host.start();
  await runTurn(host, 'Searchable', OK);
  const { adapter, close } = await connectAdapter(host);
  onTestFinished(close);
  const request = { query: 'done' };
  const sendSearch = () => {
    if (host.wire === 'legacy') return host.call('session.search', request);
    return host.call('session/search', { request }).catch((error) => {
      if (!/404/.test(error.message)) throw error;
      return adapter.stream('session/searchStream', { request }, () => {}, AbortSignal.timeout(30_000));
    });
  };
  const trySearch = () =>
    sendSearch().then(
      () => 'found',
      () => 'failed',
    );
  const first = await trySearch();
  await rm(blocker);
  await mkdir(blocker);
  return [first, await trySearch()];
}

describe('The host', () => {
  const origin = loopback(stock.port);

  test('is recognised with and without its login token', async () => {
    const needsLogin = stock.entryPath !== '/';
    expect(await findDsh(new URL(origin))).toEqual({ dsh: needsLogin ? 'needs-login' : 'ready' });
    expect(await findDsh(new URL(origin + stock.entryPath))).toEqual({ dsh: 'ready' });
  });

  test('serves a page that uses no built-in which a supported browser lacks and Lifeline does not fill', async () => {
    await logIn(stock);
    const read = async (path) => (await fetch(new URL(path, origin))).text();
    const paths = new Set(
      (await read('/'))
        .match(/(assets|plugins)\/[^"]+\.js[^"]*/g)
        .map((path) => path.replaceAll('&amp;', '&')),
    );
    const source = (await Promise.all([...paths].map(read))).join('\n');
    expect(source.length).toBeGreaterThan(2_000_000);
    const found = lackingApis(source, FLOORS);
    expect(found).toContain('AbortSignal.any');
    const filled = [
      ...GAPS.flatMap((gap) => [gap, `.${gap.split('.').at(-1)}()`]),
      ...FILLED_METHODS,
      ...WORKER_APIS,
    ];
    expect(found.filter((api) => !filled.includes(api) && !HARMLESS_APIS.includes(api))).toEqual([]);
  });
});

describe('Companion: hooks and repairs on the host', () => {
  test('a hook is unverified until dsh calls it, and then active', async () => {
    expect(getHookStates()).toMatchObject({
      requests: 'unverified',
      journal: 'unverified',
      pacing: 'unverified',
    });
    await rig.held(await rig.start(status(402)));
    const page = await (await fetch(loopback(rig.dsh.port))).text();
    expect(page.indexOf('<meta name="dsh-lifeline-companion"')).toBeGreaterThan(0);
    expect(page.indexOf('<meta name="dsh-lifeline-companion"')).toBeLessThan(page.indexOf('<script'));
    await expect
      .poll(() =>
        Object.entries(getHookStates()).filter(([, state]) => !['active', 'not-needed'].includes(state)),
      )
      .toEqual([]);
  });

  test('H1: a token count that is not whole leaves the history readable', async () => {
    const sessionId = await rig.start({ ...OK, usage: { prompt: 10.5, completion: 3.2 } });
    // On the Messages protocol dsh itself fails such a reply.
    await expect.poll(() => rig.calls(sessionId).length).toBe(1);
    if (rig.calls(sessionId)[0].protocol === 'messages')
      await rig.decide(await rig.held(sessionId), 'give-up');
    await rig.dsh.idle(sessionId);
    expect(JSON.stringify(await rig.dsh.events(sessionId))).not.toContain('Tokens":10.5');
  });

  test('D20: a search index that failed to open is opened by the next search', async () => {
    const isRepairNeeded = getHookStates()['search-index'] !== 'not-needed';
    const outcomes = await Promise.all(
      [stock, rig.dsh].map((host) => searchAfterFailedOpen(host, isRepairNeeded)),
    );
    await rig.reconnect();
    expect(outcomes).toEqual([
      ['failed', isRepairNeeded ? 'failed' : 'found'],
      ['failed', 'found'],
    ]);
  });

  if (stock.wire === 'current') {
    test('D3: a client that answers no ping is cut by stock dsh, and kept with the companion', async () => {
      const isKept = async (host) => {
        const options = { autoPong: false, headers: { cookie: await logIn(host) } };
        const socket = new WebSocket(`ws://127.0.0.1:${host.port}/api/remote.mux`, options);
        onTestFinished(() => socket.terminate());
        await once(socket, 'open');
        await sleep(HEARTBEAT_WAIT_MS);
        return socket.readyState === WebSocket.OPEN;
      };
      expect(await Promise.all([stock, rig.dsh].map(isKept))).toEqual([false, true]);
    });
  }
});
