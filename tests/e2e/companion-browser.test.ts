import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { INSTALL_COMMAND } from '../../lib/companion/names.ts';
import { DEFAULT_SETTINGS } from '../../lib/companion/settings.ts';
import { buildDir } from '../../scripts/lib/paths.ts';
import { BROWSERS } from '../../testbed/browsers/index.ts';
import { elementExpression } from '../../testbed/browsers/tab.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { REMOTE_NAME } from '../../testbed/net.ts';
import { delegate, FLASH, OK, PRO, status, useCompanionHost } from '../support/companion.ts';
import { pageStatus, repairStatus, showSession, startReply } from '../support/page.ts';
import { converse, inPanel, PILL, proxyTo, startHost, useEngine } from '../support/stage.ts';

const rig = useCompanionHost({ trustedHosts: [REMOTE_NAME] });
const card = (sessionId, part = '') => `[data-card="${sessionId}"] ${part}`.trim();
const action = (sessionId, name) => card(sessionId, `[data-action=${name}]`);
const read = (tab, selector) => tab.page.evaluate(`${elementExpression(selector)}?.textContent ?? null`);
const isServed = (tab) =>
  tab.evaluate(() => !!document.querySelector('script[src*="lifeline-assets/panel"]'));

async function watch(stage, origin?) {
  const tab = await stage.newTab();
  const sessionId = await showSession(tab, rig.dsh, origin);
  await tab.waitFor(`${PILL}[data-link=live]`);
  return { tab, sessionId };
}

async function seriousFindings(tab) {
  await tab.page.evaluate(axe.source);
  const { violations } = await tab.evaluate(() => globalThis.axe.run());
  return violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id);
}

describe.each(BROWSERS)('with the extension in %s', (name) => {
  const stage = useEngine(name);

  test('a hold outlives a reload, and Retry leaves the transcript of a turn that never failed', async () => {
    const prompt = rig.script(OK, { kind: 'cut', how: 'clean' }, OK);
    const tab = await stage.newTab();
    const shown = async () => {
      await tab.waitFor('[data-chat-flow-kind=turn-tail]');
      // The tail is the turn's clock times.
      return (await ui.transcript(tab)).map(({ kind, text }) => [kind, kind === 'assistant-step' && text]);
    };
    const [sound, failing] = [await rig.dsh.createSession('Sound'), await rig.dsh.createSession('Failing')];
    await converse(rig.dsh, sound, prompt);
    await ui.openSession(tab, rig.dsh, sound);
    const expected = await shown();

    await ui.openSession(tab, rig.dsh, failing);
    await tab.waitFor(`${PILL}[data-link=live]`);
    await ui.send(tab, prompt);
    await tab.waitFor(inPanel(card(failing, '[data-hold]')));
    await ui.openSession(tab, rig.dsh, failing);
    await tab.click(PILL);
    await tab.waitFor(inPanel(card(failing, '[data-hold]')));
    expect(await read(tab, inPanel('[data-hold]'))).toMatch(/Gives up in (9:\d\d|10:00)/);
    await tab.click(inPanel(action(failing, 'retry')));
    expect(await shown()).toEqual(expected);
    const [failed, retried, ...more] = rig.calls(failing);
    expect([retried.body, more]).toEqual([failed.body, []]);

    expect(await isServed(tab)).toBe(false);
    // dsh's page logs this if it draws just as a retry has wiped the cut reply. The next frame is right.
    expect(tab.errors.filter((error) => !error.includes('withdrew materialized target'))).toEqual([]);
  });

  if (name !== 'chrome') return;

  test('Give up closes the card, a timeout leaves one with Continue, and the sidebar marks a parent', async () => {
    const { tab } = await watch(stage);
    const parent = await rig.start(delegate(rig.script(status(401)), false), OK);
    const child = (await rig.held(parent)).sessionId;
    await tab.waitFor(`[data-lifeline-session="${parent}"][data-lifeline-failed=held]`);
    const [switched, expiring] = [await rig.start(status(400), OK), await rig.start(status(500))];
    const panel = await stage.extensionPage('sidepanel.html');
    await panel.waitFor(card(expiring));
    expect(await panel.evaluate(() => chrome.action.getBadgeText({}))).not.toBe('');
    expect(await seriousFindings(panel)).toEqual([]);

    await panel.click(action(child, 'give-up'));
    await panel.click(action(switched, 'other-model'));
    await panel.click(action(switched, 'continue-with'));
    expect(await rig.ending(switched)).toBe('completed');
    expect(rig.calls(switched).map(({ model }) => model)).toEqual([FLASH.model, PRO.model]);

    await rig.configure({ timeoutSeconds: 1 });
    await panel.waitFor(action(expiring, 'continue'));
    await panel.click(action(expiring, 'dismiss'));
    await panel.click('[data-history]');
    await panel.waitFor('[data-closed=given-up]');
  });

  test('the form sets what the host then does, and waits and fallbacks show', async () => {
    await watch(stage);
    onTestFinished(() => rig.client.call('configure', { intervalMs: 0, retryCount: null, fallbacks: [] }));
    const form = await stage.extensionPage('sidepanel.html#settings');
    await form.type('[name=retryCount]', '２\n');
    await form.waitFor('[name=perMinute]');
    await form.waitFor('[name=cutStreams]');
    expect(await read(form, '[name=maxRetries]')).toBe(null);
    await form.page.select('[data-fallbacks] select', `${PRO.model} (${PRO.provider})`);
    await form.click('[data-action=add-fallback]');
    await expect
      .poll(() => rig.state.settings)
      .toEqual({ ...DEFAULT_SETTINGS, retryCount: 2, fallbacks: [PRO] });
    expect(await seriousFindings(form)).toEqual([]);

    const panel = await stage.extensionPage('sidepanel.html');
    const sessionId = await rig.start(status(402), OK);
    await panel.waitFor(`[data-session="${sessionId}"][data-kind=fallback]`);
    expect(await read(panel, '[data-kind=fallback]')).toContain(`Served by ${PRO.model} (${PRO.provider})`);
    await panel.click('[data-kind=fallback] button');
    await expect.poll(() => rig.state.fallbacks).toEqual([]);

    await form.type('[name=intervalMs]', '60000\n');
    await expect.poll(() => rig.state.settings.intervalMs).toBe(60_000);
    await rig.dsh.prompt(sessionId, 'And then?');
    await panel.click(`[data-session="${sessionId}"][data-kind=wait] button`);
    expect(await rig.ending(sessionId)).toBe('aborted');
    expect(rig.calls(sessionId)).toHaveLength(2);
  });

  test('with 20 holds and 8 tabs dsh answers, and each hold is settled once', async () => {
    const { tab: first, sessionId } = await watch(stage);
    const tabs = [first];
    while (tabs.length < 8) {
      const tab = await stage.newTab();
      await ui.openSession(tab, rig.dsh, sessionId);
      tabs.push(tab);
    }
    const sessions = await Promise.all(Array.from({ length: 20 }, () => rig.start(status(402), OK)));
    for (const tab of tabs) await expect.poll(() => read(tab, `${PILL} [data-failures]`)).toBe('20');
    await ui.send(tabs[7], rig.script({ kind: 'text', text: 'Still answering.' }));
    await ui.waitForText(tabs[7], 'Still answering.');

    // Retry all and every Retry are pressed together, twice each.
    const panel = await stage.extensionPage('sidepanel.html');
    await panel.waitFor(() => document.querySelectorAll('[data-action=retry]').length === 20);
    await panel.evaluate(() => {
      for (const button of document.querySelectorAll('[data-action^=retry]')) {
        button.click();
        button.click();
      }
    });
    expect(new Set(await Promise.all(sessions.map(rig.ending)))).toEqual(new Set(['completed']));
    expect(new Set(sessions.map((id) => rig.calls(id).length))).toEqual(new Set([2]));
    for (const tab of tabs) await expect.poll(() => read(tab, `${PILL} [data-failures]`)).toBe(null);
  });

  test('a host with no companion logs no error, and its card comes with the command', async () => {
    const host = await startHost('legacy');
    const tab = await stage.newTab();
    const sessionId = await showSession(tab, host);
    await tab.waitFor(`${PILL}[data-link=live]`);
    await converse(host, sessionId, 'Fail', status(402));
    await tab.waitFor(`${PILL} [data-failures]`);
    await tab.click(PILL);
    await tab.waitFor(inPanel('[data-companion=absent]'));
    expect(await read(tab, inPanel('[data-companion] code'))).toBe(INSTALL_COMMAND);
    expect(tab.errors).toEqual([]);
  });
});

describe('with no extension in chrome', () => {
  const stage = useEngine('chrome', { extension: false });
  const states = async (tab) => new Set((await pageStatus(tab)).repairs.map(({ state }) => state));

  test('the off switch reaches other tabs, and holds from the first instant of a load', async () => {
    const [{ tab }, { tab: other, sessionId }] = [await watch(stage), await watch(stage)];
    await tab.click(PILL);
    await tab.click(inPanel('[data-action=turn-off]'));
    await other.waitFor('#dsh-lifeline >>> [data-action=turn-on]');

    // Without the panel's script, nothing can tell the page script of the switch later.
    await tab.page.setRequestInterception(true);
    tab.page.on('request', (request) =>
      request.url().includes('/panel.js') ? request.abort() : request.continue(),
    );
    await tab.page.setCacheEnabled(false);
    await ui.openSession(tab, rig.dsh, sessionId);
    expect(await states(tab)).toEqual(new Set(['off']));

    await other.click('#dsh-lifeline >>> [data-action=turn-on]');
    await other.waitFor(`${PILL}[data-link=live]`);
    expect(await states(other)).not.toContain('off');
    expect(other.errors).toEqual([]);
  });

  test('an extension that comes late takes over the panel, and repairs are not doubled', async () => {
    const { tab } = await watch(stage);
    await tab.page.evaluate(readFileSync(join(buildDir('chrome'), 'content-scripts/page.js'), 'utf8'));
    await tab.waitFor(() => !document.getElementById('dsh-lifeline'));
    const ask = () => {
      let answers = 0;
      addEventListener('dsh-lifeline:status', () => answers++);
      dispatchEvent(new CustomEvent('dsh-lifeline:command', { detail: '{"type":"report"}' }));
      return new Promise((resolve) => setTimeout(() => resolve(answers)));
    };
    expect(await tab.evaluate(ask)).toBe(1);

    await tab.evaluate(() =>
      dispatchEvent(new CustomEvent('dsh-lifeline:hello', { detail: 'another version' })),
    );
    expect(await tab.evaluate(ask)).toBe(0);
  });
});

describe('with no extension in WebKit, 375 px wide, under a trusted name', () => {
  // WebKitGTK's window is as wide as its toolbar at least, so the toolbar is shrunk.
  beforeAll(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'narrow-'));
    for (const gtk of ['gtk-3.0', 'gtk-4.0']) {
      await mkdir(join(folder, gtk));
      await writeFile(join(folder, gtk, 'gtk.css'), '* { min-width: 0; padding: 0; margin: 0; }');
    }
    vi.stubEnv('XDG_CONFIG_HOME', folder);
    return () => {
      vi.unstubAllEnvs();
      return rm(folder, { recursive: true });
    };
  });
  const stage = useEngine('webkit', { extension: false });

  test("a dead link heals, and a subagent's hold is seen and retried", async () => {
    const proxy = await proxyTo(rig.dsh);
    const { tab, sessionId } = await watch(stage, `http://${REMOTE_NAME}:${proxy.port}`);
    await tab.evaluate(() => resizeTo(375, 760));
    await expect.poll(() => tab.evaluate(() => [innerWidth, isSecureContext])).toEqual([375, false]);
    expect(await isServed(tab)).toBe(true);

    const reply = await startReply(rig.dsh, sessionId);
    await ui.waitForText(tab, reply.firstHalf);
    proxy.blackHole('sockets');
    await reply.finish();
    await ui.waitForText(tab, reply.text);
    expect((await repairStatus(tab, 'dead-link')).count).toBeGreaterThan(0);

    const done = { kind: 'text', text: 'The subagent is back.' };
    await rig.dsh.prompt(sessionId, rig.script(delegate(rig.script(status(402), OK), false), done));
    const child = (await rig.held(sessionId)).sessionId;
    await tab.waitFor(`${PILL} [data-failures]`);
    await tab.click(PILL);
    await tab.waitFor(inPanel(action(child, 'retry')));
    await tab.click(inPanel(action(child, 'retry')));
    await ui.waitForText(tab, done.text);
    expect(new Set(rig.calls(child).map(({ body }) => body)).size).toBe(1);
    expect(rig.calls(child)).toHaveLength(2);
  });
});
