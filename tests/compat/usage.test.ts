import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { listSessions } from '../../testbed/dsh/commands.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { connectTo } from '../support/companion.ts';
import { converse } from '../support/stage.ts';
import { openLiveTab } from '../usage/node-tab.ts';
import { startHub } from '../usage/support.ts';
import { loggedCalls, providerCount, runWorkload } from '../usage/workload.ts';

const host = await startDsh({ fastRetries: true, plugins: [COMPANION_TARBALL] });
afterAll(host.close);

/** dsh drops the usage of an empty reply on the Messages protocol, so no reader can count it. */
const countVisibleUsage = (calls) =>
  providerCount(calls.map((call) => (call.reply === 'empty' && call.protocol === 'messages' ? {} : call)));

/** Background subagents can still make requests, so the provider's count is read afresh each time. */
const expectTotals = (hub, getCalls) =>
  vi.waitFor(
    async () => expect((await hub.report()).totals).toMatchObject(countVisibleUsage(getCalls())),
    60_000,
  );

// The tests follow one host, in order.
describe('Usage', () => {
  test('live, it equals the provider’s count: tools, retries, failures, Stop, forks, subagents, compaction and titles', async () => {
    const companion = await connectTo(host);
    onTestFinished(companion.close);
    await companion.call('configure', { hold: false });
    const hub = startHub();
    await openLiveTab(host, hub.tab());
    const sessions = [await host.createSession(), await host.createSession()];
    for (const sessionId of sessions) await converse(host, sessionId, `Begin ${sessionId}`);
    await runWorkload(host, sessions, 11);
    expect(new Set(host.provider.calls.map(({ purpose }) => purpose))).toEqual(
      new Set(['chat', 'title', 'compaction']),
    );
    await expectTotals(hub, () => host.provider.calls);
  });

  test('from stored logs alone, it equals the logged calls, and no session wakes', async () => {
    await host.stop();
    await host.plugin('remove', 'dsh-lifeline-companion');
    await host.start();
    const readLastSeqs = async () =>
      (await listSessions(host)).map(({ projections }) => projections?.asOfSeq);
    const lastSeqs = await readLastSeqs();
    const hub = startHub();
    await openLiveTab(host, hub.tab());
    await expectTotals(hub, () => loggedCalls(host));
    // Waking a session appends to its log.
    expect(await readLastSeqs()).toEqual(lastSeqs);
  });

  test('a web search that calls a model is a request with unknown tokens', async () => {
    const hub = startHub();
    const sessionId = await host.createSession('Search');
    await openLiveTab(host, hub.tab(), sessionId);
    const search = { kind: 'tool', name: 'web_search', args: { queries: ['scripted'], query: 'scripted' } };
    await converse(host, sessionId, 'Search the web', search, { kind: 'text', text: 'Found.' });
    // From 0.4.1 a search calls an endpoint of its own, and no model.
    const searchCount = (await host.events(sessionId)).filter(({ type }) =>
      type.endsWith('search-llm-request'),
    ).length;
    await expect
      .poll(async () => (await hub.session(sessionId))?.own)
      .toMatchObject({ requests: 2 + searchCount, unreported: searchCount });
  });
});
