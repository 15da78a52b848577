import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { snippetsFor, UPSTREAM } from '../../lib/dsh/snippets.ts';
import { send, waitForText } from '../../testbed/dsh/ui.ts';
import { listen, loopback, REMOTE_NAME } from '../../testbed/net.ts';
import { createNginx } from '../../testbed/nginx.ts';
import { converse } from './stage.ts';

export const remote = (port, scheme = 'http') => `${scheme}://${REMOTE_NAME}:${port}`;

/** The doctor's lines, with the port changed as it tells the user to. */
export const pointedAt = (host, lines = snippetsFor('http://localhost/').nginx.text) =>
  lines.replace(UPSTREAM, `127.0.0.1:${host.port}`);

export async function nginxServing(lines, options?) {
  const nginx = await createNginx(options);
  onTestFinished(() => nginx.close());
  await nginx.serve(lines);
  return { ...nginx, origin: loopback(nginx.port) };
}

/** A relay that loses the chunks of open WebSockets that `loses` picks. The handshake and HTTP pass. */
export async function lossyRelay(host, loses) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: host.port, host: '127.0.0.1', noDelay: true });
    let upgraded = false;
    client.on('data', (bytes) => (upgraded && loses(bytes)) || upstream.write(bytes));
    upstream.on('data', (bytes) => {
      if (upgraded) return loses(bytes) || client.write(bytes);
      upgraded = bytes.toString('latin1').startsWith('HTTP/1.1 101');
      client.write(upgraded ? bytes.subarray(0, bytes.indexOf('\r\n\r\n') + 4) : bytes);
    });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.end());
    }
  });
  onTestFinished(async () => {
    for (const socket of sockets) socket.destroy();
    await once(server.close(), 'close');
  });
  return loopback(await listen(server));
}

/** Waits for the verdict of the doctor that `view` shows, in a popup or in the page's panel. */
export const readDoctor = (view) =>
  view.waitFor(() => {
    const root = document.querySelector('#dsh-lifeline-panel')?.shadowRoot ?? document;
    const doctor = root.querySelector('[data-verdict]');
    if (!doctor) return;
    const all = (selector) => [...doctor.querySelectorAll(selector)];
    const first = doctor.querySelector('[data-findings] [data-finding]');
    const snippets = [...(first?.querySelectorAll('[data-snippet]') ?? [])];
    return {
      verdict: doctor.dataset.verdict,
      findings: all('[data-findings] [data-finding]').map((card) => card.dataset.finding),
      notes: all('[data-notes] [data-finding]').map((card) => card.dataset.finding),
      first: first?.dataset.finding,
      about: first?.querySelector('code')?.textContent,
      paste: Object.fromEntries(
        snippets.map((box) => [box.dataset.snippet, box.querySelector('pre').textContent]),
      ),
      text: doctor.textContent,
    };
  });

/** One click in the popup of the newest tab on `origin`. */
export async function consult(stage, origin) {
  const popup = await stage.engine.openExtensionPage(`popup.html?origin=${origin}`);
  await popup.click('[data-doctor]');
  const result = await readDoctor(popup);
  await popup.close();
  return result;
}

/** "Enable on this site", with the browser's prompt answered yes. It returns once the scripts are registered. */
export async function enableSite(stage, origin) {
  const match = `${origin.replace(/:\d+$/, '')}/*`;
  const popup = await stage.engine.openExtensionPage(`popup.html?origin=${origin}`);
  if (await popup.evaluate(() => location.protocol === 'chrome-extension:')) {
    // Chromium's prompt cannot be clicked. With this, the product's own request is granted without one.
    const settings = await stage.engine.newTab('chrome://extensions');
    const id = await popup.evaluate(() => chrome.runtime.id);
    await popup.waitFor('[data-enable]');
    await settings.evaluate((id, match) => chrome.developerPrivate.addHostPermission(id, match), id, match);
    await settings.close();
  }
  await popup.click('[data-enable]');
  await popup.waitFor(
    async (match) =>
      (await chrome.scripting.getRegisteredContentScripts()).some(({ id }) =>
        id.endsWith(`page.js ${match}`),
      ),
    {},
    match,
  );
  await popup.close();
}

/** Off loopback, dsh covers a blank session with its welcome dialog. */
export async function begunSession(host) {
  const sessionId = await host.createSession();
  await converse(host, sessionId, 'Hello');
  return sessionId;
}

let conversations = 0;

/** Sends a prompt from the page, and sees the reply there. */
export async function holdConversation(tab, host) {
  const reply = `Reply number ${++conversations}.`;
  await send(tab, host.provider.script(`Prompt number ${conversations}`, { kind: 'text', text: reply }));
  await waitForText(tab, reply);
}
