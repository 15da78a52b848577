import { expect } from 'vitest';
import * as ui from '../../testbed/dsh/ui.ts';
import { converse } from './stage.ts';

/** The page script's own account of the page, asked for the way the extension asks. It works in WebKit too. */
export const pageStatus = (tab) =>
  tab.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener('dsh-lifeline:status', (event) => resolve(JSON.parse(event.detail)), { once: true });
        dispatchEvent(new CustomEvent('dsh-lifeline:command', { detail: '{"type":"report"}' }));
      }),
  );

export const repairStatus = async (tab, id) =>
  (await pageStatus(tab)).repairs.find((repair) => repair.id === id);

export const flowText = (tab) =>
  tab.evaluate(() => document.querySelector('[data-chat-flow]')?.textContent ?? '');

export const occurrences = async (tab, text) => (await flowText(tab)).split(text).length - 1;

/** A session with one finished turn. */
export async function sessionWith(host, reply, title = 'Checkout') {
  const sessionId = await host.createSession(title);
  await converse(host, sessionId, `Say ${reply.length} letters to ${sessionId.slice(-6)}`, {
    kind: 'text',
    text: reply,
  });
  return sessionId;
}

/** Opens such a session in `tab`, and waits until its reply is on screen. */
export async function showSession(tab, host, origin?) {
  const sessionId = await sessionWith(host, 'An earlier answer');
  await ui.openSession(tab, host, sessionId, origin);
  await ui.waitForText(tab, 'An earlier answer');
  return sessionId;
}

/** Starts a reply that stops after its first half, until `finish` is called. */
export async function startReply(host, sessionId, firstHalf = 'one two three', secondHalf = 'four five six') {
  const gate = Promise.withResolvers();
  const text = `${firstHalf} ${secondHalf}`;
  const known = (await host.events(sessionId)).length;
  await host.prompt(
    sessionId,
    host.provider.script(`Count ${known}`, { kind: 'text', text, until: gate.promise }),
  );
  await expect.poll(() => host.readOutput(sessionId, known)).toContain(firstHalf.split(' ').at(-1));
  return {
    text,
    firstHalf,
    async finish() {
      gate.resolve();
      await host.idle(sessionId);
    },
  };
}
