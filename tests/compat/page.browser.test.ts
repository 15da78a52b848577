import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { GAPS } from '../../lib/engine/gaps.ts';
import { readDefaultRoute } from '../../testbed/dsh/commands.ts';
import { readDshVersion } from '../../testbed/dsh/process.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { FLASH, getConversation, PRO, status } from '../support/companion.ts';
import { createRemovalScript, listMissingApis } from '../support/engine.ts';
import { CUT, NO_BALANCE, OK, runTurn } from '../support/faults.ts';
import { sessionWith } from '../support/page.ts';
import { converse, inPanel, PILL } from '../support/stage.ts';
import { providerCount } from '../usage/workload.ts';
import {
  ENGINE,
  findAction,
  findCard,
  readProperty,
  startHost,
  startHostWithoutHolds,
  usePages,
} from './harness.ts';

const plainHost = await startHostWithoutHolds();
const companionHost = await startHost({ hasCompanion: true });

const listChatCalls = (host, sessionId) =>
  host.provider.calls.filter((call) => call.sessionId === sessionId && call.purpose === 'chat');

/** Whether the pill is whole on screen, and the names of dsh's controls that it overlaps. */
const measurePill = (tab) =>
  tab.evaluate(() => {
    const box = document
      .getElementById('dsh-lifeline')
      .shadowRoot.querySelector('[data-pill]')
      .getBoundingClientRect();
    const isHit = (x) => document.elementFromPoint(x, box.top + box.height / 2)?.id === 'dsh-lifeline';
    const points = [0.1, 0.5, 0.9].flatMap((x) =>
      [0.1, 0.5, 0.9].map((y) => [box.left + x * box.width, box.top + y * box.height]),
    );
    const covered = points
      .flatMap(([x, y]) => document.elementsFromPoint(x, y))
      .filter((element) => element.matches('#root :is(button, a, textarea, [contenteditable])'));
    return {
      isWhole: isHit(box.left + 2) && isHit(box.right - 2),
      covered: covered.map((control) => control.ariaLabel ?? control.textContent),
    };
  });

/** The red dots that a session's row in the sidebar shows: dsh's own and Lifeline's. */
const countRedDots = (tab, sessionId) =>
  tab.evaluate((sessionId) => {
    const slot = document.querySelector(`[data-lifeline-session="${sessionId}"] > :first-child`);
    const ownCount = [...slot.querySelectorAll('[data-state=error]')].filter(
      (dot) => dot.getClientRects().length,
    ).length;
    return ownCount + Number(getComputedStyle(slot, '::before').width === '6px');
  }, sessionId);

describe('In dsh’s page', () => {
  const host = plainHost;
  const pages = usePages(host);

  test('a failure in a background session: one dot, one card, and Continue', async () => {
    const { tab } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    const failed = await runTurn(host, 'Background', CUT, OK);
    await tab.waitFor(`[data-lifeline-session="${failed}"][data-lifeline-failed=open]`);
    await sleep(500);
    expect(await countRedDots(tab, failed)).toBe(1);
    await tab.click(PILL);
    await tab.click(findAction(failed, 'continue'));
    await expect.poll(() => readProperty(tab, findCard(failed))).toBe(null);
    await host.idle(failed);
    expect(listChatCalls(host, failed).map(({ reply }) => reply)).toEqual(['cut', 'text']);

    const dismissed = await runTurn(host, 'Dismissed', NO_BALANCE);
    await tab.click(findAction(dismissed, 'dismiss'));
    await tab.waitFor(`[data-lifeline-session="${dismissed}"][data-lifeline-failed=seen]`);
    expect(await countRedDots(tab, dismissed)).toBe(0);
  });

  test('the panel opens by itself only where dsh shows nothing of the failure', async () => {
    const { tab, sessionId } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    await converse(host, sessionId, 'Fail at once', NO_BALANCE);
    await tab.waitFor(`${PILL} [data-failures]`);
    await tab.waitFor('[data-chat-flow-kind=turn-error]');
    await sleep(1000);
    expect(await readProperty(tab, inPanel('.panel'))).toBe(null);

    await tab.click(PILL);
    await tab.click(findAction(sessionId, 'other-model'));
    host.provider.script('Fail at once', OK);
    await tab.click(findAction(sessionId, 'continue-with'));
    await ui.waitForText(tab, OK.text);
    expect([listChatCalls(host, sessionId).at(-1).model, await readDefaultRoute(host)]).toEqual([
      PRO.model,
      FLASH,
    ]);
  });

  test('the open session’s usage equals the provider’s count, and the pill has its cost', async () => {
    const { tab, sessionId } = await pages.show();
    await converse(
      host,
      sessionId,
      'Read a file',
      status(500),
      { kind: 'tool', name: 'read', args: { file_path: 'none' } },
      OK,
    );
    await tab.click(PILL);
    await tab.click(inPanel('#tab-usage'));
    const { input, cacheRead, output } = providerCount(listChatCalls(host, sessionId));
    const readTokens = (kind) =>
      readProperty(tab, inPanel(`[data-tokens=${kind}]`), 'dataset.value').then(Number);
    await expect
      .poll(() => Promise.all(['input', 'cacheRead', 'output'].map(readTokens)))
      .toEqual([input, cacheRead, output]);
    expect(await readProperty(tab, `${PILL} [data-pill-cost]`, 'offsetWidth')).toBeGreaterThan(0);
    expect(await readProperty(tab, 'header #dsh-lifeline', 'id')).toBe('dsh-lifeline');
  });

  test('an outage has one notice that says Reconnecting', async () => {
    const { tab, proxy } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    proxy.refuse();
    proxy.cut();
    await tab.waitFor(`${PILL}[data-link=reconnecting]`);
    await sleep(1500);
    const hasWords = (await readProperty(tab, `${PILL} .link-state`, 'offsetWidth')) > 1;
    const dshText = await readProperty(tab, '#root', 'innerText');
    expect(Number(hasWords) + Number(/(Rec|C)onnecting|Disconnected/.test(dshText))).toBe(1);
  });

  // Only these drivers can set a viewport.
  if (ENGINE !== 'webkit') {
    test('the pill is on screen and covers nothing, at 1280, 844×390 and 375 px', async () => {
      for (const sessionId of [
        await sessionWith(host, 'An answer', 'A title that is long enough to be cut short'),
        await host.createSession(),
      ]) {
        const { tab } = await pages.load(sessionId);
        await tab.waitFor(ui.COMPOSER);
        for (const [width, height] of [
          [1280, 800],
          [844, 390],
          [375, 740],
        ]) {
          await tab.page.setViewport({ width, height });
          await sleep(600);
          await expect
            .poll(() => measurePill(tab), { message: `${width} px` })
            .toEqual({ isWhole: true, covered: [] });
        }
        // Tabs share dsh's record of the open session.
        await tab.close();
      }
    });
  }

  if (host.wire === 'current') {
    test('without an endpoint the pill says Limited, the inbox what is missing, and the doctor which dsh', async () => {
      const { tab } = await pages.show({ removedEndpoint: 'session/selectModel' });
      await expect.poll(() => readProperty(tab, `${PILL} .link-state`)).toBe('Limited');
      expect(await readProperty(tab, `${PILL} .link-state`, 'offsetWidth')).toBeGreaterThan(1);
      const failed = await runTurn(host, 'Limited', CUT, OK);
      await tab.click(PILL);
      await tab.waitFor(findAction(failed, 'continue'));
      expect(await readProperty(tab, inPanel('[data-limited=inbox]'))).toContain('with another model');
      expect(await readProperty(tab, findAction(failed, 'other-model'))).toBe(null);
      await tab.click(inPanel('#tab-doctor'));
      await expect
        .poll(() => readProperty(tab, inPanel('[data-finding=operation-unavailable] code')))
        .toBe(`selectModel, dsh@${await readDshVersion()}`);
    });
  }
});

describe('In dsh’s page, with the companion', () => {
  const host = companionHost;
  const pages = usePages(host);

  test('a hold opens the panel, clear of dsh’s composer, and Retry resends it in place', async () => {
    const { tab, sessionId } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    await ui.send(tab, host.provider.script('Hold this', NO_BALANCE, OK));
    await tab.waitFor(findCard(sessionId, '[data-hold]'));
    const readEdge = (selector, edge) => readProperty(tab, selector, `getBoundingClientRect().${edge}`);
    expect(await readEdge(inPanel('.panel'), 'bottom')).toBeLessThan(
      await readEdge('[data-composer-card]', 'top'),
    );
    await tab.click(findAction(sessionId, 'retry'));
    await ui.waitForText(tab, OK.text);
    const [, failed, retried, ...more] = listChatCalls(host, sessionId).map(getConversation);
    expect([retried, more]).toEqual([failed, []]);
    expect(await readProperty(tab, '[data-chat-flow-kind=turn-error]')).toBe(null);
    expect(await readProperty(tab, `${PILL} .link-state`)).toBe('Live');
  });

  test('another model on a hold adds no message to the transcript', async () => {
    const { tab, sessionId } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    await host.prompt(sessionId, host.provider.script('Hold that', NO_BALANCE, OK));
    await tab.click(findAction(sessionId, 'other-model'));
    await tab.click(findAction(sessionId, 'continue-with'));
    await ui.waitForText(tab, OK.text);
    await expect.poll(() => readProperty(tab, findCard(sessionId))).toBe(null);
    expect((await ui.transcript(tab)).filter(({ kind }) => kind === 'user')).toHaveLength(2);
    expect(listChatCalls(host, sessionId).at(-1).model).toBe(PRO.model);
  });
});

describe('The companion’s copy', () => {
  const host = companionHost;
  const pages = usePages(host, { extension: false });

  test('`engine-gaps`: with no extension, and none of the filled APIs, dsh holds a conversation', async () => {
    const { tab } = await pages.show({ script: createRemovalScript(GAPS) });
    await tab.waitFor(`${PILL}[data-link=live]`);
    await ui.send(tab, host.provider.script('Are you there?', OK));
    await ui.waitForText(tab, OK.text);
    expect(await listMissingApis(tab)).toEqual([]);
  });
});
