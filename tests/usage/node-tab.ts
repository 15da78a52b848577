import { signal } from '@preact/signals';
import * as v from 'valibot';
import { onTestFinished, vi } from 'vitest';
import { currentHost } from '../../lib/dsh/current/host.ts';
import { HostRefusal, hostCaller } from '../../lib/dsh/http.ts';
import { legacyHost } from '../../lib/dsh/legacy/host.ts';
import { connectHost } from '../../lib/tab/connection.ts';
import { SessionDirectory } from '../../lib/tab/sessions.ts';
import { startUsage } from '../../lib/tab/usage/index.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import { loopback } from '../../testbed/net.ts';
import { LIVE, openPagePort } from '../support/page-port.ts';

/** The stand-in is called in the same process, which saves logging in. */
const directCaller =
  (testHost) =>
  async (method, { args }, schema) => {
    const result = await testHost.call(method, JSON.parse(JSON.stringify(args))).catch((error) => {
      throw new HostRefusal(error.code, error.message);
    });
    return v.parse(schema, result);
  };

/** A tab's usage feature with no browser: it hears no notices. `onRead` sees each history read, and may throw. */
export async function openTab(
  testHost,
  hub,
  { openSessionId = undefined, onRead = (_sessionId) => {} } = {},
) {
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const baseUrl = `${loopback(testHost.port)}/`;
  const dialect =
    testHost.wire === 'legacy' ? legacyHost(hostCaller(baseUrl)) : currentHost(directCaller(testHost));
  const reads = [];
  const host = {
    ...dialect,
    async readPage(session, request) {
      reads.push(session.sessionId);
      await onRead(session.sessionId);
      return dialect.readPage(session, request);
    },
  };
  const status = { link: 'live', late: false, repairs: [], notices: [], openSessionId };
  await hub.call('tabs.report', status);
  const sessions = new SessionDirectory(host, life.signal);
  const caughtUp = new Emitter();
  const page = { status: signal(status), isLive: signal(true) };
  const usage = startUsage({ host, baseUrl, sessions, page, hub, caughtUp, signal: life.signal });
  const reconnect = () => sessions.refresh().then(() => caughtUp.emit());
  await reconnect();
  const close = () => {
    life.abort();
    return hub.call('tabs.leave', {});
  };
  return { usage, reads, notices: host.notices, reconnect, close };
}

/** A tab's usage feature on real sockets, so that it hears the host's notices. */
export async function openLiveTab(testHost, hub, openSessionId?) {
  const life = new AbortController();
  const page = await openPagePort(testHost);
  onTestFinished(() => [life.abort(), page.close()]);
  page.status.value = { ...LIVE, openSessionId };
  await hub.call('tabs.report', LIVE);
  // The query is for the companion's sign. With none on the host, the call that follows finds that out.
  vi.stubGlobal('document', { baseURI: `${loopback(testHost.port)}/`, querySelector: () => true });
  startUsage(connectHost(testHost.wire, page, hub, life.signal));
}
