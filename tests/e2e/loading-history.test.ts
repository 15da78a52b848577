import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { ENGINES } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { pinnedFile } from '../../testbed/stand-in/pinned.ts';
import {
  flowText,
  occurrences,
  pageStatus,
  repairStatus,
  sessionWith,
  showSession,
  startReply,
} from '../support/page.ts';
import { startHost, useEngine } from '../support/stage.ts';

// dsh's real session client and validator, on the stand-in host. What stock dsh does with D2, D4 and a dead view,
// in each engine, is in testbed-stand-in.test.ts.

const VALIDATOR = readFileSync(pinnedFile('dsh-util-values/lib/index.js'), 'utf8');
const LODASH = readFileSync(createRequire(import.meta.url).resolve('lodash/lodash.min.js'), 'utf8');

const visit = (tab, host, sessionId) =>
  tab.goto(`${loopback(host.port)}${host.entryPath}&session=${sessionId}`);

const judge = (tab) =>
  tab.evaluate(
    async (validator, lodash) => {
      const url = URL.createObjectURL(new Blob([validator], { type: 'text/javascript' }));
      const { isJsonValue } = await new Function('url', 'return import(url)')(url);
      const _ = new Function('module', 'exports', `${lodash}; return module.exports`)({ exports: {} }, {});
      const forged = Object.create(null);
      forged.constructor = new Function('return function Object() {}')();
      forged.constructor.prototype = forged;
      const source = 'function f() {\n    /* [native code] */\n}';
      return {
        plain: isJsonValue({ list: [1, { deep: true }] }),
        forged: isJsonValue(Object.create(forged)),
        natives: [Object, Array, Map, Promise, Function.prototype.toString].map(_.isNative),
        ownIsNative: _.isNative(() => {}),
        sourceKept: String(new Function(`return ${source}`)()) === source,
      };
    },
    VALIDATOR,
    LODASH,
  );
const SOUND = {
  forged: false,
  natives: [true, true, true, true, true],
  ownIsNative: false,
  sourceKept: true,
};

describe.each(['firefox', 'webkit'])('%s without the extension', (name) => {
  const browser = useEngine(name, { extension: false });

  test('D1: a second tab opened during a reply stays on "Loading history…"', async () => {
    const host = await startHost('current');
    const first = await browser.newTab();
    const sessionId = await showSession(first, host);
    await startReply(host, sessionId);
    const second = await browser.newTab();
    await visit(second, host, sessionId);
    await second.waitFor(() => {
      const session = globalThis.standIn?.binding(standIn.list.getSnapshot().current)?.session;
      return session?.openState === 'loading' && session.openPromise === null;
    });
    expect(await flowText(second)).toBe('Loading history…');
    expect(await judge(second)).toEqual({ ...SOUND, plain: false });
  });
});

describe.each(ENGINES)('%s', (name) => {
  const browser = useEngine(name);

  test('D1: a second tab opened during a reply loads, 20 times of 20', async () => {
    const host = await startHost('current');
    const first = await browser.newTab();
    const sessionId = await showSession(first, host);
    const reply = await startReply(host, sessionId);
    const second = await browser.newTab();
    for (let load = 0; load < 20; load++) {
      await visit(second, host, sessionId);
      await ui.waitForText(second, reply.firstHalf);
      // At the first attempt, and not by a retry.
      expect(await repairStatus(second, 'stuck-history')).toMatchObject({ count: 0 });
    }
    expect((await repairStatus(second, 'native-source')).state).toBe(
      name === 'chrome' ? 'not-needed' : 'active',
    );
    expect(await judge(second)).toEqual({ ...SOUND, plain: true });
    await reply.finish();
    await ui.waitForText(second, reply.text);
  });

  test('D2, D6: a throw while history opens is followed by another open', async () => {
    const host = await startHost('current');
    const fault = host.faults.nullRecord();
    const tab = await browser.newTab();
    await showSession(tab, host);
    expect(fault.hits).toBe(1);
    expect(await repairStatus(tab, 'stuck-history')).toMatchObject({ state: 'active', count: 1 });
  });

  test('D4: an open that the host never answers is answered by its twin, which then carries the reply', async () => {
    const host = await startHost('current');
    host.faults.stallFollow({ times: 2 });
    const tab = await browser.newTab();
    const sessionId = await showSession(tab, host);
    const reply = await startReply(host, sessionId);
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect(await occurrences(tab, reply.text)).toBe(1);
    expect(await repairStatus(tab, 'stalled-open')).toMatchObject({ count: 1 });
    expect(host.requests('$events')).toHaveLength(1);
  });

  test('D5: an open that is superseded and not followed up is opened again', async () => {
    const host = await startHost('current');
    const sessionId = await sessionWith(host, 'An earlier answer');
    const stall = host.faults.stallFollow({ times: Number.POSITIVE_INFINITY });
    const tab = await browser.newTab();
    await visit(tab, host, sessionId);
    await expect.poll(() => stall.hits).toBeGreaterThan(0);
    const left = await tab.evaluate(async (sessionId) => {
      const { session } = standIn.binding(sessionId);
      await Promise.all([session.openPromise, session.dispose()]);
      return session.openState;
    }, sessionId);
    expect(left).toBe('loading');
    stall.clear();
    await ui.waitForText(tab, 'An earlier answer');
  });

  test('failEventStream: a view whose stream has died catches up', async () => {
    const host = await startHost('current');
    const tab = await browser.newTab();
    const sessionId = await showSession(tab, host);
    const fault = host.faults.nullEvent();
    const reply = await startReply(host, sessionId);
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect(fault.hits).toBe(1);
    expect(await repairStatus(tab, 'stuck-history')).toMatchObject({ count: 1 });
    expect((await pageStatus(tab)).notices).toEqual([]);
  });
});
