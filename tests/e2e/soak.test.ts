import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { seededRandom } from '../../testbed/link.ts';
import { CUT, continuesOf, NO_BALANCE } from '../support/faults.ts';
import { callHub, findWorker } from '../support/hub.ts';
import { occurrences, pageStatus } from '../support/page.ts';
import { converse, proxyTo, startHost } from '../support/stage.ts';
import { loggedCalls, providerCount } from '../usage/workload.ts';

/** `npm run stress` sets this to 1800. Every mishap happens at least once, however short it is. */
const SECONDS = Number(process.env.SOAK_SECONDS ?? 0);
const PATIENTLY = { timeout: 90_000, interval: 200 };

async function heapMb(client) {
  await client.send('HeapProfiler.collectGarbage');
  return ((await client.send('Runtime.getHeapUsage')).usedSize / 1e6).toFixed(1);
}

/** The origins that pages and workers asked for, by Chromium's own log. Its own requests have no initiator. */
function originsAsked(netLog) {
  const { events } = JSON.parse(readFileSync(netLog, 'utf8'));
  const asked = events.filter(
    ({ params }) => params?.url && params.initiator && params.initiator !== 'not an origin',
  );
  return [...new Set(asked.map(({ params }) => new URL(params.url.replace(/^ws/, 'http')).origin))];
}

test(
  '20 sessions and 5 tabs under random mishaps: nothing is stuck, lost, doubled or sent elsewhere',
  async () => {
    const random = seededRandom(8);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const folder = mkdtempSync(join(tmpdir(), 'lifeline-soak-'));
    const netLog = join(folder, 'net.json');
    const browser = await launchBrowser('chrome', { extension: true, args: [`--log-net-log=${netLog}`] });
    onTestFinished(async () => {
      await browser.close();
      rmSync(folder, { recursive: true });
    });
    const host = await startHost('legacy', { fastRetries: true });
    const proxy = await proxyTo(host);
    const panel = await browser.openExtensionPage('sidepanel.html');

    let replies = 0;
    const lastReply = new Map();
    const answer = (sessionId) => {
      lastReply.set(sessionId, `Reply number ${++replies}.`);
      return { kind: 'text', text: lastReply.get(sessionId) };
    };
    const sessions = [];
    while (sessions.length < 20) {
      sessions.push(await host.createSession(`Session ${sessions.length}`));
      await converse(host, sessions.at(-1), `Begin ${sessions.length}`, answer(sessions.at(-1)));
    }
    const openTab = async (sessionId) => {
      const tab = await browser.newTab();
      await ui.openSession(tab, host, sessionId, proxy.origin);
      return { tab, sessionId };
    };
    // The first tab stays, on a session that does not grow, so that its memory tells of ours and not of dsh's.
    const [quiet, ...working] = sessions;
    const views = [];
    for (const sessionId of sessions.slice(0, 5)) views.push(await openTab(sessionId));
    const pageClient = await views[0].tab.page.createCDPSession();

    const mishaps = {
      blackHole: () => proxy.blackHole('sockets'),
      blackHoleAll: () => proxy.blackHole('all'),
      cut: () => proxy.cut(),
      // Between turns: a host that dies in mid-turn loses events, and the provider's count is then no oracle.
      restartHost: () => host.stop().then(() => host.start()),
      async closeTab() {
        const index = 1 + Math.floor(random() * 4);
        await views[index].tab.close();
        proxy.heal();
        views[index] = await openTab(pick(working));
      },
      stopWorker: async () => (await findWorker(browser))?.close(),
    };
    const failures = new Map(sessions.map((sessionId) => [sessionId, 0]));
    const openCard = async (sessionId) =>
      (await callHub(panel, 'inbox.list')).cards.find((card) => card.sessionId === sessionId);

    async function turn(sessionId) {
      const prompt = `Prompt ${replies}`;
      const tool = { kind: 'tool', name: 'read', args: { file_path: 'missing.txt' } };
      const first = pick([
        [],
        [],
        [tool],
        [{ kind: 'status', status: 500 }, { kind: 'empty' }],
        [NO_BALANCE],
        [CUT],
      ]);
      await converse(host, sessionId, prompt, ...first, answer(sessionId));
      if (first[0] !== NO_BALANCE && first[0] !== CUT) return;
      failures.set(sessionId, failures.get(sessionId) + 1);
      await expect.poll(() => openCard(sessionId), PATIENTLY).toBeDefined();
      // As an impatient user does: Continue, again and again, until the card has gone.
      const pressContinue = async () => {
        const card = await openCard(sessionId);
        if (card)
          callHub(panel, 'inbox.continue', { origin: card.origin, sessionId, seq: card.seq }).catch(() => {});
        return card;
      };
      await expect.poll(pressContinue, PATIENTLY).toBeUndefined();
      await host.idle(sessionId);
    }

    async function expectCaughtUp({ tab, sessionId }) {
      await tab.page.bringToFront();
      await expect.poll(() => occurrences(tab, lastReply.get(sessionId)), PATIENTLY).toBe(1);
    }

    const happened = Object.fromEntries(Object.keys(mishaps).map((name) => [name, 0]));
    const memory = [];
    const startedAt = Date.now();
    const share = () => (Date.now() - startedAt) / (1000 * SECONDS);
    for (let round = 0; round < 6 || share() < 1; round++) {
      const name = Object.keys(mishaps)[round] ?? pick(Object.keys(mishaps));
      await mishaps[name]();
      happened[name]++;
      const view = pick(views.slice(1));
      const turns = Promise.all([...new Set([view.sessionId, pick(working), pick(working)])].map(turn));
      await Promise.all([turns, view.tab.page.bringToFront()]);
      await expectCaughtUp(view);
      if (SECONDS > 0 && share() > (memory.length + 1) / 6) {
        await callHub(panel, 'settings.get');
        memory.push(
          `page ${await heapMb(pageClient)} MB, hub ${await heapMb((await findWorker(browser)).client)} MB`,
        );
      }
      await sleep(SECONDS > 0 ? 2000 : 0);
    }

    for (const view of views) {
      await expectCaughtUp(view);
      const { repairs } = await pageStatus(view.tab);
      expect(repairs.filter(({ state }) => state === 'failed' || state === 'no-match')).toEqual([]);
    }
    const { cards } = await callHub(panel, 'inbox.history', { search: '', limit: 5000 });
    for (const [sessionId, count] of failures) {
      expect(cards.filter((card) => card.sessionId === sessionId)).toHaveLength(count);
      expect(await continuesOf(host, sessionId)).toBe(count);
    }
    expect(cards.length).toBeGreaterThan(0);
    expect(failures.get(quiet)).toBe(0);
    const counted = async () => {
      const query = { from: startedAt - 86_400_000, to: Date.now() + 86_400_000, by: 'model' };
      return (await callHub(panel, 'usage.report', query)).totals;
    };
    await expect.poll(counted, PATIENTLY).toMatchObject(providerCount(loggedCalls(host)));

    await browser.browser.close();
    expect(originsAsked(netLog)).toEqual([proxy.origin]);
    if (SECONDS > 0)
      console.log({
        happened,
        turns: replies,
        cards: cards.length,
        requests: loggedCalls(host).length,
        memory,
      });
  },
  1000 * SECONDS + 400_000,
);
