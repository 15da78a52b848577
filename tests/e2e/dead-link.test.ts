import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { BROWSERS } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { occurrences, pageStatus, repairStatus, showSession, startReply } from '../support/page.ts';
import { converse, PILL, proxyTo, useEngine, useHosts, WIRES } from '../support/stage.ts';

const LONG_ANSWER = Array.from({ length: 60 }, (_, line) => `Line ${line}.\n\n`).join('');

const hostOn = useHosts();

async function open(browser, wire) {
  const host = await hostOn(wire);
  const proxy = await proxyTo(host);
  const tab = await browser.newTab();
  return { host, proxy, tab, sessionId: await showSession(tab, host, proxy.origin) };
}

const historyLoads = (proxy) => proxy.requests.filter(({ path }) => path === '/api/session.history').length;

describe('without the extension', () => {
  const browser = useEngine('chrome', { extension: false });

  test('real dsh loses a pending question when it reconnects', async () => {
    const { host, proxy, tab, sessionId } = await open(browser, 'legacy');
    await host.prompt(sessionId, host.provider.script('Ask me', ui.askQuestion('Which?', ['Red', 'Blue'])));
    await tab.waitFor(ui.QUESTION_CARD);
    // It is a race, which the card loses nearly every time.
    const isLostByCut = async () => {
      const loads = historyLoads(proxy);
      proxy.cut();
      await expect.poll(() => historyLoads(proxy)).toBeGreaterThan(loads);
      await sleep(300);
      return tab.evaluate((card) => !document.querySelector(card), ui.QUESTION_CARD);
    };
    await expect.poll(isLostByCut, { timeout: 60_000 }).toBe(true);
  });
});

describe.each(BROWSERS)('%s', (name) => {
  const browser = useEngine(name);
  const wires = name === 'chrome' ? WIRES : ['legacy'];

  test.each(WIRES)(
    '%s wire: black-holed sockets are replaced, and nothing is lost or doubled',
    async (wire) => {
      const { host, proxy, tab, sessionId } = await open(browser, wire);
      await converse(host, sessionId, 'Write at length', { kind: 'text', text: LONG_ANSWER });
      const reply = await startReply(host, sessionId);
      await ui.waitForText(tab, reply.firstHalf);
      await ui.typeDraft(tab, 'a half-written thought');
      await ui.scrollTo(tab, 120);
      await tab.waitFor(`${PILL}[data-link=live]`);
      await tab.evaluate(() => {
        const pill = document.getElementById('dsh-lifeline').shadowRoot;
        globalThis.said = [];
        const note = () => said.push(pill.querySelector('[role=status]').textContent);
        new MutationObserver(note).observe(pill, { subtree: true, childList: true, characterData: true });
      });

      proxy.delay(30);
      proxy.blackHole('sockets');
      await reply.finish();

      await ui.waitForText(tab, reply.text);
      await tab.waitFor(`${PILL}[data-link=live]`);
      expect(await tab.evaluate(() => said)).toContain('Reconnecting');
      expect(await occurrences(tab, reply.firstHalf)).toBe(1);
      expect(await occurrences(tab, 'An earlier answer')).toBe(1);
      expect(await ui.draft(tab)).toBe('a half-written thought');
      await expect.poll(() => ui.scrollTop(tab)).toBeCloseTo(120, -1);
      expect((await repairStatus(tab, 'dead-link')).count).toBeGreaterThan(0);
    },
  );

  test.each(wires)(
    '%s wire: a message sent as all connections die is run once and answered',
    async (wire) => {
      const { host, proxy, tab, sessionId } = await open(browser, wire);
      await ui.typeDraft(tab, host.provider.script('Are you there', { kind: 'text', text: 'Still here' }));
      proxy.blackHole('all');
      await ui.send(tab);
      await ui.waitForText(tab, 'Still here', 25_000);
      proxy.heal();
      await host.idle(sessionId);
      const prompts = proxy.requests.filter(({ path }) => path.endsWith('prompt'));
      expect(prompts).toHaveLength(1);
      expect(await occurrences(tab, 'Are you there')).toBe(1);
    },
  );
});

describe('chrome, real dsh', () => {
  const browser = useEngine('chrome');

  test('a question that was settled during the outage does not come back', async () => {
    const { host, proxy, tab, sessionId } = await open(browser, 'legacy');
    await host.prompt(sessionId, host.provider.script('Ask me', ui.askQuestion('Which?', ['Red'])));
    await tab.waitFor(ui.QUESTION_CARD);
    proxy.blackHole('sockets');
    await host.cancel(sessionId);
    await tab.waitFor((card) => !document.querySelector(card), {}, ui.QUESTION_CARD);
  });

  test('a healthy link is left alone through forks, subagents and a silent turn', async () => {
    const { host, proxy, tab, sessionId } = await open(browser, 'legacy');
    const reply = await startReply(host, sessionId);
    const other = await host.createSession('Other');
    const delegate = { description: 'Child', prompt: 'Do a part', run_in_background: false };
    await converse(
      host,
      other,
      'Delegate',
      { kind: 'tool', name: 'subagent', args: delegate },
      { kind: 'text', text: 'Done' },
    );
    await host.fork(other);
    const dials = (route) =>
      proxy.requests.filter(({ path, upgrade }) => upgrade && path.endsWith(route)).length;
    const witnesses = dials('events.mux');
    await expect.poll(() => dials('events.mux')).toBeGreaterThan(witnesses + 2);
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect(dials('events.host')).toBe(1);
  });

  test.each(WIRES)(
    '%s wire: a proxy that cuts quiet connections costs nothing, cycle after cycle',
    async (wire) => {
      const { host, proxy, tab, sessionId } = await open(browser, wire);
      proxy.idleTimeout(700);
      const dials = () =>
        proxy.requests.filter(({ upgrade, path }) => upgrade && !path.endsWith('events.mux')).length;
      for (const word of ['first', 'second', 'third']) {
        const before = dials();
        await expect.poll(dials).toBeGreaterThan(before);
        await converse(host, sessionId, `The ${word}?`, { kind: 'text', text: `Reply the ${word}` });
        await ui.waitForText(tab, `Reply the ${word}`);
      }
      expect((await pageStatus(tab)).repairs.filter(({ state }) => state === 'failed')).toEqual([]);
    },
  );
});

describe('webkit', () => {
  const browser = useEngine('webkit');

  test.each(WIRES)('%s wire: the page script replaces black-holed sockets', async (wire) => {
    const { host, proxy, tab, sessionId } = await open(browser, wire);
    const reply = await startReply(host, sessionId);
    await ui.waitForText(tab, reply.firstHalf);
    proxy.blackHole('sockets');
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect((await repairStatus(tab, 'dead-link')).count).toBeGreaterThan(0);
  });
});
