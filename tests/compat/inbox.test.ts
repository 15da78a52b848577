import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { classify } from '../../lib/requests/classes.ts';
import { archiveSession, listSessions, readSettings, runCommand } from '../../testbed/dsh/commands.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { REMOTE_NAME } from '../../testbed/net.ts';
import { startStandIn } from '../../testbed/stand-in/index.ts';
import { configureModels, delegate } from '../support/companion.ts';
import {
  CUT,
  continuesOf,
  FAULTS,
  KEY,
  NO_BALANCE,
  OK,
  promptsOf,
  runTurn,
  startTurn,
} from '../support/faults.ts';
import { startRig } from '../support/inbox-rig.ts';

vi.mock('../../lib/requests/turn.ts', async (original) => ({ ...(await original()), SILENCE_MS: 1500 }));
vi.mock('../../lib/requests/backoff.ts', async (original) => {
  const real = await original();
  return { ...real, backoffMs: (attempt, failure, random) => real.backoffMs(attempt, failure, random, 150) };
});

const dsh = await startDsh({ fastRetries: true, trustedHosts: [REMOTE_NAME] });
await configureModels(dsh);
/** Where dsh is the pinned release, the fake host covers the other protocol. */
const HOSTS = [
  ['Inbox', dsh],
  ...(process.env.DSH_BIN ? [] : [['Inbox on the fake host', await startStandIn({ fastRetries: true })]]),
];
afterAll(async () => {
  for (const [, host] of HOSTS) await host.close();
  expect(HOSTS.flatMap(([, host]) => host.violations ?? [])).toEqual([]);
});

for (const [label, host] of HOSTS) {
  const provider = 'deepseek-official';

  async function watch() {
    const rig = startRig();
    return { rig, tab: await rig.openTab(host) };
  }
  const waitForCard = (rig, sessionId, holds = (_card) => true) =>
    vi.waitUntil(async () => (await rig.cards(sessionId)).find(holds), 15_000);
  const countTurns = async (sessionId) =>
    (await host.events(sessionId)).filter(({ type }) => type === 'turn/start').length;
  const listClosings = async (rig, sessionId) =>
    (await rig.history()).filter((card) => card.sessionId === sessionId).map(({ closedAs }) => closedAs);
  const findDelay = async (rig, sessionId) =>
    (await rig.call('inbox.list')).delays.find((row) => row.sessionId === sessionId);
  const archive = (sessionId) => archiveSession(host, sessionId);
  const settings = (ns) => readSettings(host, ns);
  /** Whether dsh itself offers to continue the session's failed turn. */
  const isContinuable = async (sessionId) =>
    typeof (await listSessions(host)).find((row) => row.sessionId === sessionId).projections?.values
      .conversationContinuation === 'number';

  describe(`${label}: cards`, () => {
    test('each provider fault gives one card of its class, and a Stop gives none', async () => {
      const { rig } = await watch();
      const stopped = await startTurn(host, 'Stopped', { kind: 'silence' });
      await expect.poll(() => host.provider.calls.some(({ reply }) => reply === 'silence')).toBe(true);
      await host.cancel(stopped);
      await Promise.all(FAULTS.map(([title, reply]) => runTurn(host, title, reply)));

      await expect
        .poll(async () => (await rig.cards()).map(({ title, failure }) => [title, classify(failure)]).sort())
        .toEqual(FAULTS.map(([title, , expected]) => [title, expected]).sort());
      const cards = await rig.cards();
      expect(JSON.stringify(cards)).not.toContain(KEY);
      const exhausted = cards.find(({ title }) => title === '500');
      expect(exhausted).toMatchObject({ retries: 5, route: { provider, model: 'deepseek-v4-flash' } });
      expect(exhausted.failure).toMatchObject({ status: 500, requestId: expect.stringMatching(/^req-/) });
      expect(exhausted.attempts).toHaveLength(6);
      await expect.poll(() => rig.badge).toBe('8');
    });

    test('failures from while no tab was open appear, are not continued by themselves, and are not copied by a fork', async () => {
      const [failed, healed] = await Promise.all([
        runTurn(host, 'Missed', CUT),
        runTurn(host, 'Healed', CUT, OK),
      ]);
      await host.prompt(healed, 'Go on');
      await host.idle(healed);
      const fork = await host.fork(failed);
      const rig = startRig();
      await rig.call('policy.setAuto', { on: true });
      const tab = await rig.openTab(host);
      const card = await waitForCard(rig, failed);
      expect(card.plan ?? card.intent).toBeUndefined();
      expect([...(await rig.cards(healed)), ...(await rig.cards(fork))]).toEqual([]);

      await tab.close();
      await host.prompt(failed, host.provider.script('Fixed it', OK));
      await host.idle(failed);
      await rig.openTab(host);
      await expect.poll(() => listClosings(rig, failed)).toEqual(['moved-on']);
    });

    test('a failed subagent has a card of its own', async () => {
      const { rig } = await watch();
      const delegation = delegate(host.provider.script('Child prompt', NO_BALANCE), false, 'Child task');
      const parentId = await runTurn(host, 'Parent', delegation, OK);
      await expect
        .poll(async () => (await rig.cards()).filter(({ subagent }) => subagent?.parentId === parentId))
        .toMatchObject([{ title: 'Child task', failure: { status: 402 } }]);
    });
  });

  describe(`${label}: Continue`, () => {
    test('a stream that ends early: many clicks in many tabs, under two names, make one attempt', async () => {
      const rig = startRig();
      const tabs = [
        await rig.openTab(host),
        await rig.openTab(host),
        await rig.openTab(host, `http://localhost:${host.port}`),
      ];
      const sessionId = await runTurn(host, 'Cut', CUT, OK);
      const isSeamless = await isContinuable(sessionId);
      const { seq, seamless } = await waitForCard(rig, sessionId, (card) => card.seamless === isSeamless);
      await expect
        .poll(async () =>
          (await tabs[2].hub.call('inbox.list', {})).cards.some((card) => card.sessionId === sessionId),
        )
        .toBe(true);
      expect(await rig.cards(sessionId)).toHaveLength(1);

      await Promise.all(
        tabs.map(({ hub, origin }) => hub.call('inbox.continue', { origin, sessionId, seq })),
      );
      await expect.poll(() => rig.cards(sessionId)).toEqual([]);
      await host.idle(sessionId);
      expect(await countTurns(sessionId)).toBe(2);
      expect(await continuesOf(host, sessionId)).toBe(seamless ? 0 : 1);
    });

    test.each(['the acting tab closes', 'the hub is stopped'])(
      'Continue is sent once when %s before the reply',
      async (mishap) => {
        const { rig, tab } = await watch();
        const sessionId = await runTurn(host, 'Mishap', CUT, OK);
        const card = await waitForCard(rig, sessionId);
        const { promise: struck, resolve: strike } = Promise.withResolvers();
        rig.relay = async (request, deliver) => {
          if (request.call !== 'requests.continue') return deliver();
          const delivered = deliver();
          await (mishap === 'the hub is stopped' ? rig.restartHub() : tab.close());
          strike(delivered);
          throw new Error('The message port closed');
        };
        rig.call('inbox.continue', card);
        await struck;
        rig.relay = (_request, deliver) => deliver();
        await rig.openTab(host);
        await rig.call('inbox.continue', card);
        await expect.poll(() => listClosings(rig, sessionId)).toEqual(['continued']);
        await host.idle(sessionId);
        expect(await countTurns(sessionId)).toBe(2);
      },
    );

    test('a stranded prompt is named, never stored, and runs first', async () => {
      const { rig } = await watch();
      await rig.call('policy.setAuto', { on: true });
      const { promise: until, resolve: fail } = Promise.withResolvers();
      const sessionId = await startTurn(host, 'Stranded', {
        kind: 'status',
        status: 429,
        retryAfterSeconds: 30,
        until,
      });
      await host.prompt(sessionId, host.provider.script('Then tidy up', OK));
      fail();
      const card = await waitForCard(rig, sessionId, ({ stranded }) => stranded === 1);
      expect(card.plan).toBeUndefined();
      expect(JSON.stringify(card)).not.toContain('tidy');
      expect(await rig.call('inbox.stranded', card)).toEqual(['Then tidy up']);
      await rig.call('inbox.continue', card);
      expect((await promptsOf(host, sessionId)).slice(1)).toEqual(['Then tidy up', 'continue']);
      await host.idle(sessionId);
    });
  });

  describe(`${label}: another model`, () => {
    test('another model serves the session, and the default is put back', async () => {
      const { rig } = await watch();
      const before = (await settings('agent-default-model')).value;
      const sessionId = await runTurn(host, 'Switch', NO_BALANCE, OK);
      const card = await waitForCard(rig, sessionId);
      const model = (route) => ({ ...card, model: { route, mayChangeDefault: false } });
      expect(await rig.call('inbox.models', card)).toMatchObject({ restoresDefault: true });

      await rig.call('inbox.continue', model({ provider: 'nobody', model: 'nothing' }));
      expect((await waitForCard(rig, sessionId)).refusal).toEqual({
        kind: 'host',
        reason: expect.stringMatching(/nobody|available model/),
      });
      await rig.call('inbox.continue', model({ provider, model: 'deepseek-v4-pro' }));
      await host.idle(sessionId);
      expect(
        host.provider.calls.findLast((call) => call.sessionId === sessionId && call.purpose === 'chat').model,
      ).toBe('deepseek-v4-pro');
      // dsh may save a default after it has answered, so the next session is the proof.
      const next = await runTurn(host, 'Next', OK);
      expect(host.provider.calls.findLast((call) => call.sessionId === next).model).toBe(before.model);
      expect((await settings('agent-default-model')).value).toEqual(before);
    });
  });

  describe(`${label}: Continue all and auto-continue`, () => {
    test('Continue all tries one session first: it stops if that fails again, and goes on if not', async () => {
      const { rig } = await watch();
      const ids = [
        await runTurn(host, 'A', NO_BALANCE, NO_BALANCE, OK),
        await runTurn(host, 'B', NO_BALANCE, OK),
      ];
      const continueAll = async () =>
        rig.call('inbox.continueAll', { cards: await Promise.all(ids.map((id) => waitForCard(rig, id))) });
      await continueAll();
      await waitForCard(rig, ids[1], ({ refusal }) => refusal?.kind === 'group-stopped');
      expect(await Promise.all(ids.map(countTurns))).toEqual([2, 1]);
      await continueAll();
      await expect.poll(() => Promise.all(ids.map(countTurns))).toEqual([3, 2]);
    });

    test('three tabs and a model that always fails cause no storm: auto-continue stops at its cap', async () => {
      const { rig } = await watch();
      await rig.openTab(host);
      await rig.openTab(host, `http://localhost:${host.port}`);
      await rig.call('policy.setAuto', { on: true, cap: 2 });
      const sessionId = await startTurn(host, 'Storm', { kind: 'status', status: 429, message: '' });
      const card = await waitForCard(rig, sessionId, ({ refusal }) => refusal?.kind === 'cap');
      expect(card).toMatchObject({ turn: 3, retries: 5 });
      expect(await countTurns(sessionId)).toBe(3);

      await host.prompt(sessionId, 'The user is back');
      await waitForCard(rig, sessionId, ({ refusal, turn }) => refusal?.kind === 'cap' && turn === 6);
    });

    test('of two browsers that both count down, the later one sends nothing', async () => {
      const [first, second] = [await watch(), await watch()];
      const { promise: firstHasSent, resolve } = Promise.withResolvers();
      const results = [];
      for (const { rig } of [first, second]) {
        await rig.call('policy.setAuto', { on: true });
      }
      const { promise: secondIsDue, resolve: due } = Promise.withResolvers();
      const holding = (before, after) => async (request, deliver) => {
        if (request.call !== 'requests.continue') return deliver();
        await before();
        const reply = await deliver();
        after(results.push(reply.value));
        return reply;
      };
      first.rig.relay = holding(() => secondIsDue, resolve);
      second.rig.relay = holding(
        () => due() ?? firstHasSent,
        () => {},
      );
      const sessionId = await startTurn(host, 'Two browsers', CUT, OK);
      await expect.poll(() => results).toEqual(['accepted', 'needless']);
      await host.idle(sessionId);
      expect(await countTurns(sessionId)).toBe(2);
    });
  });

  describe(`${label}: Stop and retry settings`, () => {
    test('a silent request gets a row, and Stop ends it with no card', async () => {
      const { rig, tab } = await watch();
      const sessionId = await startTurn(host, 'Silent', { kind: 'silence' });
      await expect
        .poll(() => findDelay(rig, sessionId))
        .toMatchObject({ title: 'Silent', delay: { kind: 'silence' } });
      await rig.call('inbox.stop', { origin: tab.origin, sessionId, turn: 1 });
      await expect.poll(() => findDelay(rig, sessionId)).toBeUndefined();
      expect(await rig.cards(sessionId)).toEqual([]);
    });

    test('dsh obeys each edit of the retry policy, a retry shows live, and the earlier values come back', async () => {
      const { rig, tab } = await watch();
      const { origin } = tab;
      const before = (await settings('llm-deepseek')).user;
      const policy = async () =>
        (await rig.call('policy.providers', { origin })).find(({ id }) => id === provider);
      const edit = (change) => rig.call('policy.edit', { origin, provider, edit: change });
      const restore = async () => Promise.all((await policy()).undo.map(edit));
      onTestFinished(restore);

      await expect(edit({ field: 'retryableCodes', value: [] })).rejects.toThrow('dsh would ignore');
      const { cutStreams, longWaits } = await policy();
      const otherBrowser = (await watch()).rig;
      await Promise.all([
        otherBrowser.call('policy.edit', { origin, provider, edit: { field: 'maxRetries', value: 2 } }),
        edit(cutStreams.turnOn),
        edit(longWaits.turnOn),
      ]);
      expect(await waitForCard(rig, await runTurn(host, 'Retried', CUT))).toMatchObject({ retries: 2 });

      const waiting = await startTurn(host, 'Waiting', {
        kind: 'status',
        status: 429,
        retryAfterSeconds: 60,
      });
      await expect
        .poll(() => findDelay(rig, waiting))
        .toMatchObject({ delay: { kind: 'retry', number: 1, limit: 2 } });
      await host.cancel(waiting);

      await restore();
      await otherBrowser.call('policy.edit', {
        origin,
        provider,
        edit: { field: 'maxRetries', value: null },
      });
      expect((await settings('llm-deepseek')).user).toEqual(before);
      expect((await policy()).undo).toEqual([]);
    });
  });

  describe(`${label}: archived sessions`, () => {
    test("archiving closes a session's card and its subagent's, and a later failure there makes none", async () => {
      const { rig } = await watch();
      const delegation = delegate(host.provider.script('Go', NO_BALANCE), false, 'Child');
      const sessionId = await runTurn(host, 'Shelved', delegation, NO_BALANCE);
      const family = async () =>
        (await rig.cards()).filter((card) => [card.sessionId, card.subagent?.parentId].includes(sessionId));
      await expect.poll(async () => (await family()).some(({ subagent }) => subagent)).toBe(true);
      // Where every subagent runs in the background, its failure gives the parent a second turn.
      const turnCount = (await family()).find(({ subagent }) => subagent).subagent.continuable ? 2 : 1;
      await waitForCard(rig, sessionId, ({ turn }) => turn === turnCount);
      await archive(sessionId);
      await expect.poll(family).toEqual([]);

      await host.prompt(sessionId, host.provider.script('Once more', NO_BALANCE));
      await host.idle(sessionId);
      await waitForCard(rig, await runTurn(host, 'Kept', NO_BALANCE));
      expect([await family(), (await listClosings(rig, sessionId))[0]]).toEqual([[], 'deleted']);
    });

    test('a session archived while no tab was open loses its card on return, and a new install makes none', async () => {
      const { rig, tab } = await watch();
      const sessionId = await runTurn(host, 'Archived unseen', NO_BALANCE);
      await waitForCard(rig, sessionId);
      await tab.close();
      await archive(sessionId);
      await rig.openTab(host);
      await expect.poll(() => listClosings(rig, sessionId)).toEqual(['deleted']);
      const fresh = (await watch()).rig;
      expect([await fresh.cards(sessionId), await listClosings(fresh, sessionId)]).toEqual([[], []]);
    });

    test('Continue does not reach a session that was archived a moment ago', async () => {
      const { rig } = await watch();
      const sessionId = await runTurn(host, 'Archived', CUT, OK);
      const card = await waitForCard(rig, sessionId);
      rig.relay = async (request, deliver) => {
        if (request.call === 'requests.continue') await archive(sessionId);
        return deliver();
      };
      await rig.call('inbox.continue', card);
      await host.idle(sessionId);
      expect([await listClosings(rig, sessionId), await countTurns(sessionId)]).toEqual([['deleted'], 1]);
    });
  });

  if (host !== dsh) continue;

  describe('Inbox: subagents, goals and compaction', () => {
    test('a background subagent can be continued, and stopped', async () => {
      const { rig, tab } = await watch();
      const delegation = delegate(host.provider.script('Help', CUT, { kind: 'silence' }), true, 'Helper');
      const parentId = await runTurn(host, 'Delegating', delegation, OK);
      const card = await vi.waitUntil(
        async () => (await rig.cards()).find(({ subagent }) => subagent?.parentId === parentId),
        15_000,
      );
      const { sessionId } = card;
      await rig.call('inbox.continue', card);
      await expect
        .poll(() => findDelay(rig, sessionId))
        .toMatchObject({ turn: 2, subagent: { continuable: true } });
      await rig.call('inbox.stop', { origin: tab.origin, sessionId, turn: 2 });
      await expect.poll(() => findDelay(rig, sessionId)).toBeUndefined();
      expect(await listClosings(rig, sessionId)).toEqual(['continued']);
    });

    test('a resend after compaction is counted apart from retries', async () => {
      const { rig } = await watch();
      const sessionId = await runTurn(host, 'Overflow', { kind: 'text', text: 'word '.repeat(400) });
      const overflow = { kind: 'status', status: 400, message: 'This exceeds the maximum context length' };
      await host.prompt(sessionId, host.provider.script('More', overflow, { kind: 'status', status: 500 }));
      expect(await waitForCard(rig, sessionId)).toMatchObject({ compactions: 1, retries: 5 });
    });

    test('Continue resumes the goal that the failure stopped, once', async () => {
      const { rig } = await watch();
      const sessionId = await runTurn(host, 'Goal', OK, NO_BALANCE, OK, { kind: 'silence' });
      onTestFinished(() => host.cancel(sessionId));
      await runCommand(host, sessionId, '/goal Ship the cart');
      const card = await waitForCard(rig, sessionId, ({ resumesGoal }) => resumesGoal);
      await Promise.all([rig.call('inbox.continue', card), (await watch()).rig.call('inbox.continue', card)]);
      // The round after the resumed one shows that the goal goes on by itself.
      await expect.poll(() => countTurns(sessionId)).toBe(4);
      expect([await continuesOf(host, sessionId), await listClosings(rig, sessionId)]).toEqual([
        0,
        ['continued'],
      ]);
    });

    test('Continue leaves a goal stopped that an earlier failure had stopped', async () => {
      const { rig } = await watch();
      const sessionId = await runTurn(host, 'Stopped goal', OK, NO_BALANCE);
      await runCommand(host, sessionId, '/goal Ship the cart');
      await waitForCard(rig, sessionId);
      await host.prompt(sessionId, host.provider.script('A side question', NO_BALANCE, OK));
      const card = await waitForCard(rig, sessionId, ({ turn }) => turn === 3);
      await rig.call('inbox.continue', card);
      await host.idle(sessionId);
      expect([card.resumesGoal, await continuesOf(host, sessionId), await countTurns(sessionId)]).toEqual([
        undefined,
        1,
        4,
      ]);
    });
  });

  // Later releases let any page with a login change settings.
  if (host.wire !== 'legacy') continue;

  describe('Inbox: a host that locks its settings', () => {
    test('off loopback the settings are locked, and another model needs consent', async () => {
      const { rig, tab } = await watch();
      const sessionId = await runTurn(host, 'Remote', NO_BALANCE, OK);
      const card = await waitForCard(rig, sessionId);
      // Node's fetch sends no Host header but the address's own.
      const underRemoteName = vi
        .spyOn(globalThis, 'fetch')
        .mockImplementation(async (url, { headers, body }) => {
          const sent = request(url, { method: 'POST', headers: { ...headers, host: REMOTE_NAME } }).end(body);
          const [reply] = await once(sent, 'response');
          return new Response(await text(reply), { status: reply.statusCode });
        });
      onTestFinished(() => underRemoteName.mockRestore());
      const route = { provider, model: 'deepseek-v4-pro' };

      expect(await rig.call('policy.providers', { origin: tab.origin })).toBe('locked');
      expect(await rig.call('inbox.models', card)).toMatchObject({ restoresDefault: false });
      await rig.call('inbox.continue', { ...card, model: { route, mayChangeDefault: false } });
      expect((await waitForCard(rig, sessionId)).refusal).toEqual({ kind: 'default-locked' });
      await rig.call('inbox.continue', { ...card, model: { route, mayChangeDefault: true } });
      expect(await continuesOf(host, sessionId)).toBe(1);
    });
  });
}
