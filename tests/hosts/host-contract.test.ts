import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hostFor } from '../../lib/dsh/dialects.ts';
import { HostRefusal } from '../../lib/dsh/http.ts';
import { loopback } from '../../testbed/net.ts';
import { converse, startHost } from '../support/stage.ts';

/** The product's Host on a running dsh, signed in as a page would be. */
async function connect(wire) {
  const server = await startHost(wire);
  const base = loopback(server.port);
  const login = await fetch(base + server.entryPath, {
    redirect: 'manual',
    headers: { connection: 'close' },
  });
  const cookie = login.headers.getSetCookie()[0]?.split(';')[0] ?? '';
  const send = fetch;
  vi.stubGlobal('fetch', (url, init) =>
    send(url, { ...init, headers: { ...init?.headers, cookie, connection: 'close' } }),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  const host = hostFor(wire, `${base}/`, () => {});
  const rowOf = async (id) => (await host.listSessions()).find(({ sessionId }) => sessionId === id);
  return { server, host, rowOf };
}

describe.each([
  ['real dsh', 'legacy'],
  ['the stand-in', 'current'],
])('Host on %s', (_name, wire) => {
  test('lists sessions, pages a cold history back to its start without waking it, and reports a refusal', async () => {
    const { server, host, rowOf } = await connect(wire);
    const sessionId = await server.createSession('Checkout');
    const usage = { prompt: 1000, cached: 800, completion: 30 };
    for (const prompt of ['One', 'Two', 'Three'])
      await converse(server, sessionId, prompt, { kind: 'text', text: 'Fine', usage });
    const { values } = await host.readProjections(await rowOf(sessionId));
    expect(values).toMatchObject({
      title: 'Checkout',
      tokenUsage: { uncachedInputTokens: 600, outputTokens: 90 },
    });
    await server.stop();
    await server.start();

    const logged = await server.events(sessionId);
    const row = await rowOf(sessionId);
    const pages = [await host.readPage(row, { maxMessages: 2 })];
    while (pages[0].hasMore)
      pages.unshift(await host.readPage(row, { maxMessages: 2, beforeSeq: pages[0].events[0].seq }));
    const turnEnds = (events) => events.filter(({ type }) => type === 'turn/end').map(({ seq }) => seq);
    expect(pages.length).toBeGreaterThan(1);
    expect(turnEnds(pages.flatMap(({ events }) => events))).toEqual(turnEnds(logged));
    expect(turnEnds(logged)).toHaveLength(3);
    // Waking a session appends to its log.
    expect(await server.events(sessionId)).toHaveLength(logged.length);

    await expect(host.readPage({ ...row, sessionId: 'session-none' }, { maxMessages: 1 })).rejects.toThrow(
      HostRefusal,
    );
  });
});
