import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HEARTBEAT_PATCH } from '../../lib/dsh/causes.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { openSession } from '../../testbed/dsh/ui.ts';
import { loopback } from '../../testbed/net.ts';
import { SESSION_CONTROLLER_ID } from '../../testbed/stand-in/index.ts';
import {
  begunSession,
  consult,
  enableSite,
  holdConversation,
  lossyRelay,
  nginxServing,
  pointedAt,
  readDoctor,
  remote,
} from '../support/doctor.ts';
import { converse, inPanel, PILL, proxyTo, startHost, useEngine } from '../support/stage.ts';

const stage = useEngine('chrome');
const LIVE = `${PILL}[data-link=live]`;

let dsh: Awaited<ReturnType<typeof startDsh>>;
let session: string;
beforeAll(async () => {
  dsh = await startDsh();
  session = await dsh.createSession('Secret launch plan');
  await converse(dsh, session, 'A private question');
});
afterAll(() => dsh?.close());

async function open(origin, host = dsh, sessionId = session) {
  const tab = await stage.newTab();
  if (host.wire === 'legacy') await openSession(tab, host, sessionId, origin);
  else await tab.goto(`${origin}${host.entryPath}&session=${sessionId}`);
  await tab.waitFor(LIVE);
  return tab;
}

async function standIn(options?) {
  const host = await startHost('current', options);
  return { host, sessionId: await begunSession(host), origin: loopback(host.port) };
}

/** For a cause that takes a while to show. */
async function consultUntil(origin, id) {
  let result: Awaited<ReturnType<typeof consult>>;
  const first = async () => {
    result = await consult(stage, origin);
    return result.first;
  };
  await expect.poll(first, { timeout: 45_000, interval: 1000 }).toBe(id);
  return result;
}

const shownInPage = (tab, id) =>
  tab.waitFor(inPanel(`[data-cause=${id}] [data-notice]`), { timeout: 60_000 });
const noticeCount = (tab) =>
  tab.evaluate(
    () => document.querySelector('#dsh-lifeline-panel').shadowRoot.querySelectorAll('[data-notice]').length,
  );

describe('a healthy host', () => {
  test('real dsh gives no finding, is not changed, and the report holds nothing private', async () => {
    const proxy = await proxyTo(dsh);
    const tab = await open(proxy.origin);
    const before = await dsh.events(session);
    expect(await consult(stage, proxy.origin)).toMatchObject({
      verdict: 'ready',
      findings: [],
      notes: ['companion-absent'],
    });

    await tab.click(PILL);
    await tab.click(inPanel('#tab-doctor'));
    expect(await readDoctor(tab)).toMatchObject({
      verdict: 'ready',
      text: expect.stringMatching(/HTTP\d+ ms.*Connected/),
    });
    await tab.evaluate(() =>
      document.addEventListener('copy', ({ target }) => (window.copied = target.value)),
    );
    await tab.click(inPanel('[data-report] [data-copy]'));
    const report = await tab.waitFor(() => window.copied);
    expect(report).toMatch(/^## Lifeline for DSH: Ready\n[\s\S]*- wire: legacy/);
    expect(report).not.toMatch(/Secret|private|127\.0\.0\.1/);
    expect(report).not.toContain(session);
    expect(await dsh.events(session)).toEqual(before);
    expect(tab.errors).toEqual([]);
  });

  test('the stand-in gives none either, and no session is woken', async () => {
    const { host, sessionId, origin } = await standIn();
    await open(origin, host, sessionId);
    const wakes = [...host.wakes];
    expect(await consult(stage, origin)).toMatchObject({ verdict: 'ready', findings: [] });
    expect(host.wakes).toEqual(wakes);
  });
});

describe('behind real nginx', () => {
  const bare = (more = '') => `location / { proxy_pass http://127.0.0.1:${dsh.port}; ${more} }`;

  test('a stripped upgrade is named in the page unasked, and the printed lines mend it', async () => {
    const nginx = await nginxServing(bare('proxy_set_header Host $http_host;'));
    const tab = await stage.newTab(nginx.origin);
    await shownInPage(tab, 'upgrade-stripped');
    await tab.click(inPanel('[data-open-doctor]'));
    const found = await readDoctor(tab);
    expect(found).toMatchObject({
      verdict: 'failed',
      findings: ['upgrade-stripped'],
      about: '/api/events.mux, /api/events.host',
    });

    await nginx.serve(pointedAt(dsh, found.paste.nginx));
    await holdConversation(await open(nginx.origin), dsh);
  });

  test('under a public name: a changed Host, an untrusted one, then settings, each mended as printed', async () => {
    const nginx = await nginxServing(bare());
    const origin = remote(nginx.port);
    await enableSite(stage, origin);
    const refused = await stage.newTab(origin);
    const mismatch = await consult(stage, origin);
    expect(mismatch.first).toBe('origin-mismatch');

    await nginx.serve(pointedAt(dsh, mismatch.paste.nginx));
    const untrusted = await consult(stage, origin);
    expect(untrusted).toMatchObject({ first: 'untrusted-host', about: 'HTTP 403' });

    // Once it connects, it would make a blank session the one that the next tab opens.
    await refused.close();
    const [, trusted] = untrusted.paste.shell.split('dsh web --trusted-host ');
    const trusting = await startHost('legacy', { trustedHosts: [trusted] });
    await nginx.serve(pointedAt(trusting, mismatch.paste.nginx));
    await holdConversation(await open(origin, trusting, await begunSession(trusting)), trusting);
    expect(await consult(stage, origin)).toMatchObject({
      verdict: 'degraded',
      findings: ['settings-refused'],
      notes: expect.arrayContaining(['plain-http']),
    });
  });

  test('a read timeout is stated, the page recovers each time, and the printed lines end it', async () => {
    const nginx = await nginxServing(pointedAt(dsh).replace('1d', '2s'));
    const tab = await open(nginx.origin);
    const found = await consultUntil(nginx.origin, 'regular-drops');
    expect(found).toMatchObject({ verdict: 'degraded', about: '2 s' });

    await nginx.serve(pointedAt(dsh, found.paste.nginx));
    await holdConversation(tab, dsh);
    const quiet = () =>
      new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}/api/events.host`);
        socket.onclose = () => resolve('cut');
        setTimeout(resolve, 3000, 'open');
      });
    expect(await tab.evaluate(quiet)).toBe('open');
  });

  test('a 502 page, which has no page script', async () => {
    const stopped = await startHost('current');
    await stopped.stop();
    const nginx = await nginxServing(pointedAt(stopped));
    await stage.newTab(nginx.origin);
    expect(await consult(stage, nginx.origin)).toMatchObject({
      findings: ['bad-gateway'],
      about: 'HTTP 502',
    });
    await nginx.serve(pointedAt(dsh));
    expect((await consult(stage, nginx.origin)).findings).toEqual(['stale-page']);
  });

  test.each([
    [
      'login-page',
      'absolute_redirect off; location / { return 302 /login; } location /login { return 200 "<form>"; }',
    ],
    ['login-page', 'location / { return 403 "<h1>Denied</h1>"; }'],
    ['not-dsh', 'location = / { return 200 "<h1>A blog</h1>"; }'],
  ])('%s: %s', async (id, lines) => {
    const nginx = await nginxServing(`default_type text/html; ${lines}`);
    await stage.newTab(nginx.origin);
    expect((await consult(stage, nginx.origin)).findings).toEqual([id]);
  });

  test('a gateway’s 401, from the start and in mid-session, causes no reload', async () => {
    const refusing = `${pointedAt(dsh)} location /api/ { return 401; }`;
    const nginx = await nginxServing(refusing);
    const tab = await stage.newTab(nginx.origin);
    await tab.evaluate(() => (window.sameDocument = true));
    await shownInPage(tab, 'login-needed');

    await nginx.serve(pointedAt(dsh));
    await tab.waitFor(LIVE);
    await expect.poll(() => noticeCount(tab)).toBe(0);
    await nginx.serve(refusing);
    expect((await consult(stage, nginx.origin)).findings).toEqual(['login-needed']);
    expect(await tab.evaluate(() => window.sameDocument)).toBe(true);
  });

  test.each([
    ['/api/', 'api-not-forwarded'],
    ['/assets/', 'not-started'],
  ])('%s is not forwarded', async (path, id) => {
    const nginx = await nginxServing(`${pointedAt(dsh)} location ${path} { return 404; }`);
    await stage.newTab(nginx.origin);
    expect((await consult(stage, nginx.origin)).findings).toEqual([id]);
  });

  const module = '@deepseek-ai/dsh-client-ui-goal';
  test.each([
    ['is not served', 'return 404;'],
    [
      'throws',
      `return 200 '__ModuleLoader__.load({ id: "${module}", factory() { throw new Error("no") } })';`,
    ],
  ])('a client module that %s is named', async (_how, answer) => {
    const nginx = await nginxServing(`${pointedAt(dsh)} location /plugins/${module}/ { ${answer} }`);
    await shownInPage(await stage.newTab(nginx.origin), 'module-failed');
    expect(await consult(stage, nginx.origin)).toMatchObject({ findings: ['module-failed'], about: module });
  });
});

describe('the network', () => {
  test('a host that goes down gets one notice, which leaves when it is back', async () => {
    const proxy = await proxyTo(dsh);
    const tab = await open(proxy.origin);
    proxy.refuse();
    proxy.cut();
    await tab.waitFor(inPanel('[data-cause=host-down] [data-notice=host-down]'));
    expect(await noticeCount(tab)).toBe(1);
    expect(await consult(stage, proxy.origin)).toMatchObject({
      findings: ['host-down'],
      text: expect.stringContaining('Could not connect'),
    });
    proxy.heal();
    await tab.page.bringToFront();
    await tab.waitFor(LIVE);
    await expect.poll(() => noticeCount(tab)).toBe(0);
  });

  test('the browser’s own error page', async () => {
    const proxy = await proxyTo(dsh);
    proxy.refuse();
    await (await stage.newTab()).goto(proxy.origin).catch(() => {});
    expect((await consult(stage, proxy.origin)).findings).toEqual(['host-down']);
  });

  test('offline', async () => {
    const proxy = await proxyTo(dsh);
    const tab = await open(proxy.origin);
    await tab.page.setOfflineMode(true);
    expect((await consult(stage, proxy.origin)).findings).toEqual(['offline']);
  });

  test('a socket that opens and carries nothing', async () => {
    const origin = await lossyRelay(dsh, () => true);
    await stage.newTab(origin);
    expect((await consult(stage, origin)).findings).toEqual(['socket-silent']);
  });

  test('the current wire’s own route is tested', async () => {
    const { host } = await standIn();
    const proxy = await proxyTo(host);
    proxy.stripUpgrade();
    await stage.newTab(proxy.origin + host.entryPath);
    expect(await consult(stage, proxy.origin)).toMatchObject({
      first: 'upgrade-stripped',
      about: '/api/remote.mux',
    });
  });

  // Each takes several drops to show, so they run side by side.
  test('a heartbeat whose answers are lost, a large frame that never arrives, and a link that only flaps', async () => {
    const beating = await standIn();
    const isPong = (bytes) => bytes[0] === 0x8a && bytes.length === 6;
    const lossy = await lossyRelay(beating.host, isPong);
    await open(lossy, beating.host, beating.sessionId);

    const { host, sessionId } = await standIn({ heartbeatMs: 700 });
    host.seedHistory(sessionId, { events: 200, bytes: 8_000_000 });
    const slow = await proxyTo(host);
    slow.throttle(1_000_000);
    await stage.newTab(`${slow.origin}${host.entryPath}&session=${sessionId}`);

    const silent = await lossyRelay(beating.host, () => true);
    await shownInPage(await stage.newTab(silent + beating.host.entryPath), 'socket-silent');

    const paste = { '$DSH_HOME/profiles/web/cordis.patch.yml': HEARTBEAT_PATCH };
    expect(await consultUntil(lossy, 'heartbeat-drops')).toMatchObject({ verdict: 'degraded', paste });
    expect(await consultUntil(slow.origin, 'large-frame')).toMatchObject({ verdict: 'failed', paste });
  });
});

describe('dsh itself, on the stand-in', () => {
  test('its 401 text', async () => {
    const { origin } = await standIn();
    await stage.newTab(origin);
    expect(await consult(stage, origin)).toMatchObject({ findings: ['login-needed'], about: 'HTTP 401' });
  });

  test('an unreadable history', async () => {
    const { host, sessionId, origin } = await standIn();
    host.faults.failFollow('session/corrupt', { times: Infinity });
    await (await open(origin, host, sessionId)).waitFor(inPanel('[data-notice=history-failed]'));
    expect(await consult(stage, origin)).toMatchObject({
      findings: ['history-unreadable'],
      about: 'session/corrupt',
    });
  });

  test('a wire that we do not know', async () => {
    const rewriteBundle = (text) => text.replaceAll('remote.mux', 'next.mux');
    const { host } = await standIn({ rewriteBundle });
    const nginx = await nginxServing(`${pointedAt(host)} rewrite ^/api/next.mux /api/remote.mux;`);
    await (await stage.newTab(nginx.origin + host.entryPath)).waitFor(PILL);
    expect((await consult(stage, nginx.origin)).findings).toEqual(['unknown-wire']);
  });

  test('a repair that finds no match, which the popup shows unfolded', async () => {
    const rewriteBundle = (text, id) =>
      id === SESSION_CONTROLLER_ID ? text.replaceAll('openGeneration', 'openEpoch') : text;
    const { host, sessionId, origin } = await standIn({ rewriteBundle });
    await open(origin, host, sessionId);
    expect((await consultUntil(origin, 'repair-no-match')).about).toContain('stuck-history');
    const popup = await stage.extensionPage(`popup.html?origin=${origin}`);
    await popup.waitFor(() =>
      document.querySelector('[data-repair=stuck-history][data-state=no-match]')?.checkVisibility(),
    );
  });

  test('a repair that fails, and the dead link that it would have healed', async () => {
    const { host, sessionId } = await standIn();
    const { origin, blackHole } = await proxyTo(host);
    const tab = await stage.newTab();
    await tab.page.evaluateOnNewDocument(() => Object.defineProperty(window, 'fetch', { writable: false }));
    await tab.goto(`${origin}${host.entryPath}&session=${sessionId}`);
    expect((await consultUntil(origin, 'repair-failed')).about).toContain('dead-link');
    blackHole('sockets');
    await consultUntil(origin, 'link-dead');
  });
});
