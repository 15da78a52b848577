import { describe, expect, test } from 'vitest';
import { buildDir } from '../../scripts/lib/paths.ts';
import { BROWSERS } from '../../testbed/browsers/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { repairStatus, showSession, startReply } from '../support/page.ts';
import { converse, inPanel, PILL, proxyTo, startHost, useEngine } from '../support/stage.ts';

describe.each(BROWSERS)('%s', (name) => {
  const browser = useEngine(name);

  test('through an update of the extension, an open tab keeps its repairs and gets its panel back', async () => {
    const host = await startHost('legacy');
    const proxy = await proxyTo(host);
    const tab = await browser.newTab();
    const sessionId = await showSession(tab, host, proxy.origin);
    await tab.waitFor(PILL);
    await tab.evaluate(() => document.getElementById('dsh-lifeline').toggleAttribute('data-old'));

    await browser.engine.browser.installExtension(buildDir(name));
    await tab.waitFor(() => document.querySelector('#dsh-lifeline') && !document.querySelector('[data-old]'));
    await tab.page.bringToFront();

    const reply = await startReply(host, sessionId);
    proxy.blackHole('sockets');
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect((await repairStatus(tab, 'dead-link')).count).toBe(1);

    await converse(host, sessionId, 'Fail', { kind: 'status', status: 402, message: 'Insufficient Balance' });
    await tab.waitFor(`${PILL} [data-failures]`);
    await tab.click(PILL);
    await tab.waitFor(inPanel(`[data-card="${sessionId}"]`));
    expect(await tab.evaluate(() => document.querySelectorAll('[id^=dsh-lifeline]').length)).toBe(2);
  });
});
