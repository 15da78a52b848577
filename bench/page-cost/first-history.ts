import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserTab, TestBrowser } from '../../testbed/browsers/index.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { callHub } from '../../tests/support/hub.ts';
import { sessionSaying } from '../support/stage.ts';
import { type Arm, type Measure, SETTLE_MS } from './measure.ts';

const noteHistoryTime = () => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector('[data-chat-flow-kind=assistant-step]')) return;
    Object.assign(window, { historyAt: performance.now() });
    observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });
};

async function emptyLedger(browser: TestBrowser): Promise<void> {
  const popup = await browser.openExtensionPage('popup.html');
  await callHub(popup, 'usage.delete');
  await popup.close();
  await sleep(500);
}

export const firstHistory =
  (isFirstUse: boolean): Measure['start'] =>
  async () => {
    const dsh = await startDsh();
    const sessionId = await sessionSaying(dsh, 'The first history');
    const tabs = new Map<Arm, BrowserTab>();
    return {
      close: dsh.close,
      async visit(arm) {
        const tab = await arm.browser.newTab();
        tabs.set(arm, tab);
        await ui.openSession(tab, dsh, sessionId);
        await sleep(SETTLE_MS);
        await tab.page.evaluateOnNewDocument(noteHistoryTime);
        await tab.goto('about:blank');
      },
      async round(arms) {
        const times = [];
        for (const arm of arms) {
          const tab = tabs.get(arm) as BrowserTab;
          if (isFirstUse && arm.extension) await emptyLedger(arm.browser);
          await tab.page.bringToFront();
          await tab.goto(loopback(dsh.port));
          await sleep(700);
          times.push(await tab.waitFor(() => Reflect.get(window, 'historyAt') as number));
          await tab.goto('about:blank');
          await sleep(200);
        }
        return times;
      },
    };
  };
