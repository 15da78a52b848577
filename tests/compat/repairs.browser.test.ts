import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import * as ui from '../../testbed/dsh/ui.ts';
import { flowText, occurrences, pageStatus, repairStatus, sessionWith, startReply } from '../support/page.ts';
import { converse, inPanel, PILL } from '../support/stage.ts';
import {
  ENGINE,
  HAS_EXTENSION,
  readProperty,
  setPlan,
  startHost,
  startHostWithoutHolds,
  usePages,
} from './harness.ts';
import { breakView } from './view-faults.ts';

// Each fault is shown on stock dsh, and its absence with Lifeline. D1 and the like are rows of docs/repairs.md.

/** Past the moment at which Lifeline would have intervened. */
const STOCK_WAIT_MS = { error: 1500, silence: 6000 };
/** What becomes of each stuck view with Lifeline. D12's flag is out of a page script's reach. */
const VIEW_OUTCOMES = {
  D9: 'released',
  D10: 'released',
  D15: 'released',
  D16: 'released',
  D17: 'released',
  D18: 'released',
  D12: 'reported',
  D11: 'released',
};
const ANSWER = 'An earlier answer';

const lifelineHost = await startHostWithoutHolds();
const stockHost = HAS_EXTENSION ? lifelineHost : await startHost({ hasCompanion: false });
const hasStreams = lifelineHost.wire === 'current';

/** Whether the page's session client compares native source text with what V8 prints. */
const hasV8OnlyCheck = (tab) =>
  tab.evaluate(async () => {
    const entry = __DSH_BOOT__.entries.find(({ id }) => id.endsWith('api-session-controller'));
    return !!entry && (await (await fetch(entry.url)).text()).includes('() { [native code] }');
  });

describe.each([
  ['Stock dsh', stockHost, false],
  ['Repairs', lifelineHost, true],
])('%s', (_name, host, isRepaired) => {
  const pages = usePages(host, { extension: isRepaired && HAS_EXTENSION });

  /** With Lifeline the repair `id` brings `text` on screen. Stock dsh does not show it within `waitMs`. */
  async function expectText(tab, text, id, waitMs) {
    await tab.waitFor(() => globalThis.pageFaults?.hitCount > 0);
    if (isRepaired) {
      await ui.waitForText(tab, text);
      // On a dead link, `silent-session` can bring the text first.
      await expect.poll(async () => (await repairStatus(tab, id)).count).toBeGreaterThan(0);
    } else {
      await sleep(waitMs);
      expect(await flowText(tab)).not.toContain(text);
    }
  }

  test('`native-source` (D1): a session opened during a turn', async () => {
    const sessionId = await sessionWith(host, ANSWER);
    const reply = await startReply(host, sessionId);
    const { tab } = await pages.load(sessionId);
    await tab.waitFor(() => globalThis.__DSH_BOOT__ && true);
    const isAffected = ENGINE !== 'chrome' && (await hasV8OnlyCheck(tab));
    if (isAffected && !isRepaired) {
      await tab.waitFor(
        (id) =>
          pageFaults.findSession(id)?.openState === 'loading' && !pageFaults.findSession(id).openPromise,
        {},
        sessionId,
      );
      await ui.waitForText(tab, 'Loading history');
      return;
    }
    await ui.waitForText(tab, reply.firstHalf);
    if (!isRepaired) return;
    expect((await repairStatus(tab, 'native-source')).state).toBe(isAffected ? 'active' : 'not-needed');
    expect((await repairStatus(tab, 'stuck-history')).count).toBe(0);
  });

  test('`stuck-history` (D2, D6): a history that arrives damaged', async () => {
    const plan = hasStreams
      ? { damageFrame: { endpoint: 'session/follow', type: 'snapshot', fields: { records: [null] } } }
      : { answerCall: { method: 'session.history', result: { ok: true, value: null } } };
    const { tab } = await pages.load(await sessionWith(host, ANSWER), plan);
    await expectText(tab, ANSWER, 'stuck-history', STOCK_WAIT_MS.error);
  });

  if (hasStreams) {
    test('`stuck-history`: a live event that arrives damaged', async () => {
      const { tab, sessionId } = await pages.show();
      await setPlan(tab, {
        damageFrame: { endpoint: 'session/follow', type: 'event', fields: { event: null } },
      });
      await converse(host, sessionId, 'Go on', { kind: 'text', text: 'A later answer' });
      await expectText(tab, 'A later answer', 'stuck-history', STOCK_WAIT_MS.error);
    });

    test('`stalled-open` (D4): a history request with no answer', async () => {
      const { tab } = await pages.load(await sessionWith(host, ANSWER), { muteHistory: true });
      await expectText(tab, ANSWER, 'stalled-open', STOCK_WAIT_MS.silence);
    });
  }

  test('`dead-link`: sockets that die during a reply', async () => {
    const { tab, proxy, sessionId } = await pages.show();
    const reply = await startReply(host, sessionId);
    await ui.waitForText(tab, reply.firstHalf);
    await ui.typeDraft(tab, 'half a thought');
    proxy.blackHole('sockets');
    await tab.evaluate(() => pageFaults.hitCount++);
    await reply.finish();
    await expectText(tab, reply.text, 'dead-link', STOCK_WAIT_MS.silence);
    expect([await occurrences(tab, reply.firstHalf), await ui.draft(tab)]).toEqual([1, 'half a thought']);
  });

  test('`silent-session` (D7, D8): a session whose events stop', async () => {
    const { tab, sessionId } = await pages.show();
    const reply = await startReply(host, sessionId);
    await ui.waitForText(tab, reply.firstHalf);
    // Other traffic keeps the connection itself above suspicion.
    const chatter = host.provider.script(`Chatter ${sessionId}`, {
      kind: 'text',
      text: 'word '.repeat(300),
      gapMs: 100,
    });
    await setPlan(tab, { muteHistory: true });
    await reply.finish();
    await tab.waitFor(() => pageFaults.hitCount > 0);
    await host.prompt(await host.createSession('Other'), chatter);
    await expectText(tab, reply.text, 'silent-session', STOCK_WAIT_MS.silence);
  });

  if (hasStreams) {
    test('`stuck-views` (D9 to D12, D15 to D18): a throw in a list or a settings view', async () => {
      const { tab, sessionId } = await pages.show();
      if (isRepaired) await tab.waitFor(PILL);
      const outcomes = {};
      for (const defect of Object.keys(VIEW_OUTCOMES))
        outcomes[defect] = await tab.evaluate(
          breakView,
          defect,
          sessionId,
          isRepaired ? 20_000 : STOCK_WAIT_MS.error,
        );
      const stockOutcomes = Object.fromEntries(Object.keys(VIEW_OUTCOMES).map((defect) => [defect, 'busy']));
      expect(outcomes).toEqual(isRepaired ? VIEW_OUTCOMES : stockOutcomes);
    });
  }

  test('`failed-fork` (D21): a fork that fails', async () => {
    const error = {
      code: hasStreams ? 'gateway/internal' : 'internal',
      message: 'the disk is full',
      details: {},
    };
    const { tab } = await pages.show({
      answerCall: { method: 'session.fork', result: { ok: false, error } },
    });
    if (isRepaired) await tab.waitFor(PILL);
    await tab.waitFor('[data-chat-flow-kind=turn-tail] button[aria-label*=ranch]');
    await readProperty(tab, '[data-chat-flow-kind=turn-tail] button[aria-label*=ranch]', 'click()');
    await tab.waitFor(() => pageFaults.hitCount > 0);
    if (isRepaired)
      return expect
        .poll(() => readProperty(tab, inPanel('[data-notice=fork-failed]')))
        .toContain(error.message);
    await sleep(STOCK_WAIT_MS.error);
    expect(await readProperty(tab, 'body', 'innerText')).not.toContain(error.message);
  });

  if (!isRepaired) return;

  test('`pending-question`: a question and an approval outlast a reconnect', async () => {
    const { tab, proxy, sessionId } = await pages.show();
    const replies = [
      ui.askQuestion('Which?', ['Red', 'Blue']),
      ui.askApproval('To print'),
      { kind: 'text', text: 'All done' },
    ];
    const reconnect = async (card) => {
      await tab.waitFor(card);
      const requestCount = proxy.requests.length;
      proxy.cut();
      await expect
        .poll(() => proxy.requests.slice(requestCount).some(({ path }) => path.endsWith('list')))
        .toBe(true);
      await sleep(1500);
    };
    await host.prompt(sessionId, host.provider.script('Ask me', ...replies));
    await reconnect(ui.QUESTION_CARD);
    await ui.answerQuestion(tab, 'Blue');
    await reconnect(ui.APPROVAL_CARD);
    await ui.answerApproval(tab, 'allow');
    await ui.waitForText(tab, 'All done');
  });

  test('`reading-place`: earlier pages and the scroll position outlast a reconnect', async () => {
    const { tab, proxy, sessionId } = await pages.show();
    for (let turn = 0; turn < 28; turn++) await converse(host, sessionId, `Question ${turn}.`);
    await ui.waitForText(tab, 'Question 27.');
    await tab.evaluate(() =>
      document
        .querySelector('[data-conversation-scroll]')
        .dispatchEvent(new WheelEvent('wheel', { deltaY: -100, bubbles: true })),
    );
    await ui.scrollTo(tab, 60);
    await sleep(500);
    const readTop = () =>
      tab.evaluate(
        () =>
          [...document.querySelectorAll('[data-chat-anchor-key]')]
            .find((row) => row.textContent.includes('Question 0.'))
            ?.getBoundingClientRect().top,
      );
    const top = await readTop();
    proxy.cut();
    await expect.poll(async () => (await repairStatus(tab, 'reading-place')).count).toBe(1);
    await expect.poll(readTop).toBeCloseTo(top, -1);
  });

  test('`many-tabs`: seven tabs all reach the host', async () => {
    const { tab, proxy } = await pages.show();
    for (let count = 1; count < 7; count++)
      await ui.waitForText(await pages.browser.newTab(proxy.origin), ANSWER);
    expect(await tab.evaluate(() => fetch('/favicon.svg', { cache: 'no-store' }).then(({ ok }) => ok))).toBe(
      true,
    );
  });

  test('every repair is active or not needed, and the pill says Live', async () => {
    const { tab } = await pages.show();
    await tab.waitFor(`${PILL}[data-link=live]`);
    await expect
      .poll(async () =>
        (await pageStatus(tab)).repairs.filter(({ state }) => !['active', 'not-needed'].includes(state)),
      )
      .toEqual([]);
    expect(await readProperty(tab, `${PILL} [role=status]`)).toBe('Live');
  });
});
