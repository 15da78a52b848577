import { onTestFinished, test } from 'vitest';
import { writeZip } from '../../scripts/lib/release.ts';
import { BROWSERS, launchBrowser } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { NO_BALANCE, runTurn } from '../support/faults.ts';
import { showSession, startReply } from '../support/page.ts';
import { scratchFolder, unpack } from '../support/scratch.ts';
import { proxyTo, startHost } from '../support/stage.ts';

test.each(BROWSERS)(
  'the %s package, unpacked elsewhere, greets the user and does the main job',
  async (name) => {
    const browser = await launchBrowser(name, { extension: unpack(writeZip(name, scratchFolder())) });
    onTestFinished(() => browser.close());
    const host = await startHost('legacy');
    const proxy = await proxyTo(host);
    const panel = await browser.openExtensionPage('sidepanel.html');
    const welcome = await browser.openExtensionPage('welcome.html');
    const tab = await browser.newTab();
    const sessionId = await showSession(tab, host, proxy.origin);
    await welcome.waitFor(
      (port) => document.querySelector('[data-found]')?.textContent.includes(port),
      {},
      `:${proxy.port}`,
    );

    const reply = await startReply(host, sessionId);
    await ui.waitForText(tab, reply.firstHalf);
    proxy.blackHole('sockets');
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    await panel.waitFor(`[data-card="${await runTurn(host, 'Unpaid', NO_BALANCE)}"]`);
  },
);
