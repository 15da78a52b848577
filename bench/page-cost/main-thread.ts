import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserTab } from '../../testbed/browsers/index.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import type { TestHost } from '../../testbed/host.ts';
import { poll } from '../../testbed/poll.ts';
import { startStandIn } from '../../testbed/stand-in/index.ts';
import { callHub } from '../../tests/support/hub.ts';
import { mainThreadMs } from '../support/main-thread.ts';
import { sessionSaying } from '../support/stage.ts';
import { type Arm, type Measure, SETTLE_MS } from './measure.ts';

const LONG_REPLY = 'A sentence of the long reply, which goes on.\n\n'.repeat(150);
const BIG = 'Big';
/** A collection goes on sweeping after it has returned. */
const SWEEP_MS = 500;

/** Firefox has it on `TestUtils`, and Chromium on the window. */
const collectGarbage = () => (Reflect.get(window, 'TestUtils') ?? window).gc();

/** Whoever uses dsh daily has a failed session, so the pill has a count and the sidebar a mark to keep up. */
export async function withFailure(host: TestHost): Promise<TestHost> {
  const sessionId = await host.createSession('Failed');
  await host.prompt(sessionId, host.provider.script('Fail', { kind: 'status', status: 402 }));
  await host.idle(sessionId);
  return host;
}

/** A tab of its own for each round, or the garbage of one round is collected, and counted, in the next. */
async function inNewTabs<Result>(
  arms: Arm[],
  host: TestHost,
  sessionId: string,
  use: (tabs: BrowserTab[]) => Promise<Result>,
): Promise<Result> {
  const tabs = await Promise.all(arms.map(({ browser }) => browser.newTab()));
  await Promise.all(tabs.map((tab) => ui.openSession(tab, host, sessionId)));
  await sleep(SETTLE_MS);
  // Else what the load left in the heap decides when the next full collection comes, and so what it costs.
  await Promise.all(tabs.map((tab) => tab.evaluate(collectGarbage)));
  await sleep(SWEEP_MS);
  const result = await use(tabs);
  await Promise.all(tabs.map((tab) => tab.close()));
  return result;
}

/** Both browsers do the work at once, so whatever disturbs one disturbs the other. */
function sideBySide(arms: Arm[], work: () => Promise<unknown>): Promise<number[]> {
  const browsers = arms.map(({ browser }) => browser);
  return mainThreadMs(browsers, work);
}

export const streaming =
  (startHost: () => Promise<TestHost>, wordsPerSecond: number): Measure['start'] =>
  async () => {
    const host = await withFailure(await startHost());
    const first = await sessionSaying(host, 'Ready');
    return {
      close: host.close,
      visit: (arm) => inNewTabs([arm], host, first, async () => {}),
      async round(arms) {
        const sessionId = await sessionSaying(host, 'Ready');
        const reply = { kind: 'text', text: LONG_REPLY, gapMs: 1000 / wordsPerSecond } as const;
        const stream = async () => {
          await host.prompt(sessionId, host.provider.script(`At length ${sessionId}`, reply));
          await host.idle(sessionId);
          await sleep(500);
        };
        return inNewTabs(arms, host, sessionId, () => sideBySide(arms, stream));
      },
    };
  };

/** One call and no polling, so that the measuring itself does the same small work in both arms. */
const showHistory = (title: string) =>
  new Promise<void>((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelectorAll('[data-chat-flow-kind]').length < 1000) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document, { childList: true, subtree: true });
    const rows = document.querySelectorAll<HTMLElement>('[role=treeitem][aria-selected]');
    const row = [...rows].find((row) => row.textContent.includes(title));
    if (!row) throw new Error(`The sidebar has no session “${title}”.`);
    row.click();
  });

/** The ledger reads each past session once, and that is no part of opening one. */
async function ledgerHasRead({ browser, extension }: Arm): Promise<void> {
  if (!extension) return;
  const popup = await browser.openExtensionPage('popup.html');
  const isSwept = async () => JSON.stringify(await callHub(popup, 'usage.overview')).includes('"left":0');
  await poll('the sweep', isSwept);
  await popup.close();
}

export const bigHistory =
  (startHost: () => Promise<TestHost>): Measure['start'] =>
  async () => {
    const host = await withFailure(await startHost());
    const first = await sessionSaying(host, 'The start');
    return {
      close: host.close,
      visit: (arm) => inNewTabs([arm], host, first, () => ledgerHasRead(arm)),
      round: (arms) =>
        inNewTabs(arms, host, first, (tabs) =>
          sideBySide(arms, async () => {
            await Promise.all(tabs.map((tab) => tab.evaluate(showHistory, BIG)));
            await sleep(300);
          }),
        ),
    };
  };

export const quietStandIn = () => startStandIn({ heartbeatMs: 30_000, checkResults: false });

export async function standInWithBigHistory(): Promise<TestHost> {
  const standIn = await quietStandIn();
  standIn.seedHistory(await standIn.createSession(BIG), { events: 6400, bytes: 18e6 });
  return standIn;
}

/** Each read logs five events, and its result holds the file twice and more. */
export async function dshWithBigHistory(): Promise<TestHost> {
  const dsh = await startDsh();
  const sessionId = await dsh.createSession(BIG);
  writeFileSync(join(dsh.workspace, 'notes.txt'), `${'A line of tool output. '.repeat(4)}\n`.repeat(29));
  const reads = { kind: 'tool', name: 'read', args: { file_path: 'notes.txt' }, times: 1280 } as const;
  await dsh.prompt(sessionId, dsh.provider.script('A long history.', reads, { kind: 'text', text: 'Read.' }));
  await dsh.idle(sessionId);
  const page = await dsh.call<{ events: unknown[] }>('session.history', { sessionId });
  console.log(
    `Real dsh's history: ${page.events.length} events, ${(JSON.stringify(page).length / 1e6).toFixed(1)} MB.`,
  );
  return dsh;
}
