import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ENGINES, type Engine, launchEngine } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { startStandIn } from '../../testbed/stand-in/index.ts';

// The stand-in's page without the extension: each fault must show as it does in stock dsh.

const sessionState = (tab) =>
  tab.evaluate(() => {
    const { session } = standIn.binding(standIn.list.getSnapshot().current);
    return `${session.openState}${session.openPromise ? ', pending' : ''}`;
  });

const callSession = (tab, method) =>
  tab.evaluate(
    (method) =>
      standIn
        .binding(standIn.list.getSnapshot().current)
        .session[method]()
        .then(() => 'ok', String),
    method,
  );

describe.each(ENGINES)('%s', (name) => {
  let engine: Engine;
  beforeAll(async () => {
    engine = await launchEngine(name, { extension: false });
  });
  afterAll(() => engine?.close());

  async function start(options = {}) {
    const host = await startStandIn(options);
    const sessionId = await host.createSession('Checkout');
    const tab = await engine.newTab();
    onTestFinished(async () => {
      await tab.close();
      await host.close();
      expect(host.violations).toEqual([]);
    });
    return {
      host,
      sessionId,
      tab,
      async open() {
        await tab.goto(`${loopback(host.port)}${host.entryPath}&session=${sessionId}`);
        await tab.waitFor('[role=treeitem][aria-selected=true]');
      },
      expectState: (state) => expect.poll(() => sessionState(tab)).toBe(state),
    };
  }

  test('D1: history that opens during a reply loads in Chromium alone', async () => {
    const { host, sessionId, tab, open, expectState } = await start();
    const gate = Promise.withResolvers();
    await host.prompt(
      sessionId,
      host.provider.script('go', { kind: 'text', text: 'a b c d e f', until: gate.promise }),
    );
    await expect.poll(async () => (await host.events(sessionId)).at(-1).data.chunk?.text).toBe('c ');
    await open();
    if (name !== 'chrome') {
      await expectState('loading');
      await ui.waitForText(tab, 'Loading history…');
      expect(await callSession(tab, 'open')).toBe(
        'TypeError: Assistant stream raw chunk must be a lossless JSON object',
      );
    } else await ui.waitForText(tab, 'a b c');
    gate.resolve();
    await host.idle(sessionId);
    expect(await callSession(tab, 'open')).toBe('ok');
    await ui.waitForText(tab, 'a b c d e f');
  });

  if (name !== 'chrome') return;

  describe('faults that no engine changes', () => {
    test('a question and an approval outlive a restart and a cut', async () => {
      const { host, sessionId, tab, expectState } = await start();
      await ui.openSession(tab, host, sessionId);
      await expectState('open');
      await host.stop();
      await host.start();
      const replies = [ui.askQuestion('Which?', ['red', 'blue']), ui.askApproval('To test')];
      await ui.send(tab, host.provider.script('ask', ...replies, { kind: 'text', text: 'All done here.' }));
      await tab.waitFor(ui.QUESTION_CARD);
      const opened = host.requests('$events').length;
      host.dropSockets();
      await expect.poll(() => host.requests('$events').length).toBeGreaterThan(opened);
      await ui.answerQuestion(tab, 'blue');
      await ui.answerApproval(tab, 'allow');
      await ui.waitForText(tab, 'All done here.');
      const kinds = (await ui.transcript(tab)).map(({ kind }) => kind);
      expect(kinds).toEqual(['user', 'tool-call', 'tool-call', 'assistant-step']);
      expect(host.provider.calls.at(-1).body).toMatch(/selected.{1,9}blue.*Done\./);
    });

    test.each([
      ['D2', (faults) => faults.nullRecord(), 'loading', 'open'],
      ['D4', (faults) => faults.stallFollow(), 'loading, pending', 'resync'],
      ['a refusal', (faults) => faults.failFollow('gateway/internal'), 'error', 'open'],
    ])('%s leaves the session stuck until it is repaired', async (_, arm, stuck, repair) => {
      const { host, tab, open, expectState } = await start();
      const fault = arm(host.faults);
      await open();
      await expect.poll(() => fault.hits).toBe(1);
      await expectState(stuck);
      expect(await callSession(tab, repair)).toBe('ok');
      await expectState('open');
    });

    test.each([
      ['nullEvent', [expect.stringContaining('TypeError'), 'ok']],
      ['withholdEvents', ['ok']],
    ])('%s leaves an open view dead until it resyncs', async (fault, resyncs) => {
      const { host, sessionId, tab, open, expectState } = await start();
      await open();
      await expectState('open');
      host.faults[fault]();
      await host.prompt(sessionId, 'unseen');
      await host.idle(sessionId);
      // The list travels behind the lost events, on the same socket.
      await host.createSession('Later');
      await tab.waitFor(() => document.querySelector('[role=tree]').textContent.includes('Later'));
      expect(await ui.transcript(tab)).toEqual([]);
      for (const outcome of resyncs) expect(await callSession(tab, 'resync')).toEqual(outcome);
      await ui.waitForText(tab, 'unseen');
    });

    test('D9: a list that makes the client throw stays pending until it is refreshed', async () => {
      const { host, tab } = await start();
      const fault = host.faults.breakList({ times: Infinity });
      await tab.goto(loopback(host.port) + host.entryPath);
      await tab.waitFor(() => standIn.manager.listState === 'loading' && !standIn.manager.listInflight);
      expect(await tab.evaluate(() => standIn.list.getSnapshot().phase)).toBe('pending');
      fault.clear();
      await tab.evaluate(() => standIn.refresh());
      await tab.waitFor('[role=treeitem]');
    });
  });
});
