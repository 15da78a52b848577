import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../lib/companion/settings.ts';
import { startBatch } from '../../lib/hub/inbox/batches.ts';
import { prune } from '../../lib/hub/inbox/prune.ts';
import { progressOf } from '../../lib/requests/card.ts';
import { INBOX_LIMITS } from '../../lib/requests/limits.ts';
import { isWatched } from '../../lib/requests/watch.ts';
import { openCards, openInbox, STORES } from '../../lib/store/cards.ts';
import { startRig } from '../support/inbox-rig.ts';

const ORIGIN = 'http://127.0.0.1:3080';
const SERVER = { code: 'SERVER', status: 500, message: 'Overloaded' };

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] }));
afterEach(() => void vi.useRealTimers());

/** Lets time pass a second at a time, with the database's work done in between. */
async function pass(seconds) {
  for (let second = 0; second <= seconds; second++) {
    if (second) await vi.advanceTimersByTimeAsync(1000);
    for (let tick = 0; tick < 60; tick++) await new Promise(setImmediate);
  }
}

const report = (sessionId, turn, outcome, more = {}) => ({
  session: { sessionId, title: `Title ${sessionId}` },
  turn,
  seq: 10 * turn + (outcome === 'running' ? 0 : 9),
  time: Date.now(),
  outcome,
  answered: false,
  byUser: false,
  witnessed: true,
  ...more,
});
const failure = (sessionId, turn = 1, cause: object = SERVER, time = Date.now()) =>
  report(sessionId, turn, 'failed', {
    failed: {
      seq: 10 * turn + 9,
      time,
      failure: cause,
      attempts: [],
      retries: 0,
      compactions: 0,
      stranded: 0,
      seamless: false,
    },
  });

/** A hub, and a tab that does as it is told. */
async function setUp(auto?: object) {
  const rig = startRig();
  const tab = { sent: [], inView: undefined, result: { value: 'accepted' } as object | undefined };
  const { hub } = await rig.attachTab(ORIGIN, ({ call, input }) => {
    if (call !== 'requests.continue') return { value: call === 'requests.inView' ? tab.inView : true };
    tab.sent.push(input.sessionId);
    return tab.result;
  });
  if (auto) await rig.call('policy.setAuto', { on: true, ...auto });
  return { rig, tab, hub, tell: (...reports) => hub.call('inbox.report', reports) };
}

test('in whatever order tabs repeat their reports, only the newest failure is open', async () => {
  const story = [1, 2, 3].flatMap((turn) => [report('a', turn, 'running'), failure('a', turn)]);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([...story, ...story], { minLength: 12 }), async (reports) => {
      const { rig, tell } = await setUp();
      await tell(...reports);
      expect(await rig.cards()).toMatchObject([{ turn: 3 }]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('a dismissed card stays closed, also after the history is cleared', async () => {
  const { rig, tell } = await setUp();
  await tell(failure('a'));
  await rig.call('inbox.dismiss', await rig.cards());
  await tell(failure('a'));
  await rig.call('inbox.clearHistory');
  await tell(failure('a'));
  expect([...(await rig.cards()), ...(await rig.history())]).toEqual([]);
});

test('old failures do not flood a new install, and those of a week away all appear', async () => {
  const { rig, tell } = await setUp();
  const day = 24 * 3600_000;
  await tell(failure('old', 1, SERVER, Date.now() - 2 * day));
  vi.setSystemTime(Date.now() + 7 * day);
  await tell(failure('missed', 1, SERVER, Date.now() - 6 * day));
  expect(await rig.cards()).toMatchObject([{ sessionId: 'missed' }]);
});

test('one origin neither sees nor changes the cards of another, and cannot turn auto-continue on', async () => {
  const { rig, tell, tab } = await setUp();
  await tell(failure('a'));
  const [card] = await rig.cards();
  const { hub: other } = await rig.attachTab('http://127.0.0.1:9', () => ({}));
  await other.call('inbox.report', [report('a', 2, 'completed')]);
  await other.call('inbox.sessionGone', card);
  await other.call('inbox.dismiss', [card]);
  await expect(other.call('inbox.continue', card)).rejects.toThrow('another host');
  await expect(other.call('inbox.continueAll', { cards: [card] })).rejects.toThrow('another host');
  await expect(other.call('policy.setAuto', { on: true })).rejects.toThrow('extension page');
  expect((await other.call('inbox.list', {})).cards).toEqual([]);
  expect([await rig.cards(), tab.sent]).toEqual([[card], []]);
});

test('a burst gives one notification, which quotes no provider and leaves out the session in view', async () => {
  const { rig, tell, tab } = await setUp();
  tab.inView = 'a';
  await tell(failure('a'));
  await pass(3);
  expect(rig.notifications).toEqual([]);
  await tell(failure('b'), failure('c'));
  await pass(3);
  await tell(failure('d'));
  await pass(61);
  await rig.call('settings.switch', { name: 'notifications', on: false });
  await tell(failure('e'));
  await pass(3);
  expect(rig.notifications).toEqual([
    { title: '2 requests failed', message: 'Title b · Provider error\nTitle c · Provider error' },
  ]);
});

test('auto-continue is off by default, and leaves alone what will not pass or was found later', async () => {
  const { rig, tell, tab } = await setUp();
  await tell(failure('before'));
  await rig.call('policy.setAuto', { on: true });
  await tell(
    ...['AUTH', 'QUOTA', 'INVALID_REQUEST', 'INTERRUPTED'].map((code) => failure(code, 1, { code })),
    { ...failure('found'), witnessed: false },
    failure('slept', 1, SERVER, Date.now() - 600_000),
    report('stopped', 1, 'stopped'),
    failure('passing'),
  );
  await pass(15);
  expect(tab.sent).toEqual(['passing']);
});

test('the countdown honours Retry-After, outlives the hub, and can be cancelled', async () => {
  const { rig, tell, tab } = await setUp({});
  const limited = { code: 'RATE_LIMIT', providerRetryAfterMs: 40_000 };
  await tell(failure('a', 1, limited), failure('b', 1, limited));
  await rig.call('inbox.cancelPlans', await rig.cards('b'));
  await pass(0);
  vi.clearAllTimers();
  await rig.restartHub();
  await pass(39);
  expect(tab.sent).toEqual([]);
  await pass(4);
  expect(tab.sent).toEqual(['a']);
});

test('a countdown that ran out while the browser slept sends nothing', async () => {
  const { rig, tell, tab } = await setUp({});
  await tell(failure('a'));
  vi.setSystemTime(Date.now() + 3600_000);
  await rig.restartHub();
  expect([(await rig.cards())[0].refusal, tab.sent]).toEqual([{ kind: 'overdue' }, []]);
});

test('auto-continue waits, visibly, while a budget is used up', async () => {
  const { rig, tell, tab } = await setUp({});
  rig.overBudget = true;
  await tell(failure('a'));
  await pass(50);
  expect([(await rig.cards())[0].plan.overBudget, tab.sent]).toEqual([true, []]);
  rig.overBudget = false;
  await pass(31);
  expect(tab.sent).toEqual(['a']);
});

test('nothing is added while a Continue is queued, and its late turn does not reset the cap', async () => {
  const { rig, tell, tab } = await setUp({ cap: 1 });
  await tell(failure('a'));
  await pass(15);
  await tell(failure('a'));
  await pass(45);
  await tell(report('a', 2, 'running'), failure('a', 2));
  await pass(30);
  expect([(await rig.cards())[0].refusal, tab.sent]).toEqual([{ kind: 'cap' }, ['a']]);

  await tell(report('a', 3, 'completed'), failure('a', 4));
  await pass(15);
  expect(tab.sent).toEqual(['a', 'a']);
});

test('a lost reply shows as unknown, and is not sent again', async () => {
  const { rig, tell, tab } = await setUp({});
  tab.result = undefined;
  await tell(failure('a'));
  await pass(60);
  await rig.restartHub();
  expect([progressOf((await rig.cards())[0], Date.now()), tab.sent]).toEqual(['unknown', ['a']]);
});

test('a group goes on one by one, and stops at the next failure', async () => {
  const { rig, tell, tab } = await setUp();
  const ids = ['a', 'b', 'c', 'd'];
  await tell(...ids.map((id) => failure(id)));
  await rig.call('inbox.continueAll', {
    cards: ids.map((sessionId) => ({ origin: ORIGIN, sessionId, seq: 19 })),
  });
  await tell(report('x', 1, 'completed'));
  await pass(10);
  expect(tab.sent).toEqual(['a']);
  await tell(report('a', 2, 'running', { answered: true }));
  await pass(2);
  expect(tab.sent).toEqual(['a', 'b', 'c']);
  await tell(failure('b', 2));
  await pass(10);
  expect([(await rig.cards('d'))[0].refusal, tab.sent]).toEqual([{ kind: 'group-stopped' }, ['a', 'b', 'c']]);
});

test('two forms that change different fields lose neither change', async () => {
  const { rig } = await setUp();
  await Promise.all([rig.call('policy.setAuto', { cap: 7 }), rig.call('policy.setAuto', { on: true })]);
  expect(await rig.call('policy.auto')).toMatchObject({ cap: 7, on: true });
});

test('a tab that has been frozen no longer counts as watching', async () => {
  const { rig, hub } = await setUp();
  await hub.call('inbox.watching', { live: true, unread: 0 });
  const [host] = await rig.call('inbox.hosts');
  expect([0, 180_000].map((later) => isWatched(host, Date.now() + later))).toEqual([true, false]);
});

test('history is searched and filtered, and the oldest goes first', async () => {
  const { rig, tell } = await setUp();
  await tell(
    ...[1, 2, 3, 4].map((n) => failure(`s${n}`, 1, n === 2 ? { code: 'QUOTA' } : SERVER, Date.now() + n)),
  );
  await tell(report('s1', 2, 'running'));
  await rig.call('inbox.dismiss', await rig.cards('s2'));
  const found = async (query = {}) => (await rig.history(query)).map(({ sessionId }) => sessionId);
  expect(await found({ search: ' ＯＶＥＲloaded title ' })).toEqual(['s1']);
  expect(await found({ failureClass: 'quota' })).toEqual(['s2']);
  expect(await found({ closedAs: 'moved-on' })).toEqual(['s1']);

  const limits = { hosts: 1, openPerHost: 1, closedPerHost: 2, closedInAll: 9, sessionsPerHost: 9 };
  await prune((await openInbox()).transaction(STORES, 'readwrite'), ORIGIN, limits);
  expect(await found()).toEqual(['s3', 's2']);
  expect(await rig.cards()).toMatchObject([{ sessionId: 's4' }]);
});

const companionReport = (revision, state) => ({
  kind: 'ready',
  boot: 'boot',
  revision,
  version: '1',
  faults: [],
  mayConfigure: true,
  clockLead: 0,
  sessions: [],
  holds: [],
  waits: [],
  fallbacks: [],
  ended: [],
  settings: DEFAULT_SETTINGS,
  ...state,
});

test("a hold counts, notifies and is redacted like any card, and a slow tab's report does not bring it back", async () => {
  const { rig, hub } = await setUp();
  const hold = {
    id: 'hold',
    sessionId: 'a',
    ancestors: [],
    turn: 1,
    seq: 5,
    time: Date.now() + 60_000,
    route: { provider: 'p', model: 'm' },
    failure: { ...SERVER, message: 'Sent sk-abcdef1234567890' },
    attempts: [],
    automatic: { used: 0, cap: 10 },
    isQueued: false,
  };
  const held = companionReport(1, { holds: [hold], clockLead: 60_000 });
  await hub.call('companion.report', held);
  await hub.call('companion.report', held);
  expect(await rig.cards()).toMatchObject([{ hold: { id: 'hold' }, time: Date.now() }]);
  expect(JSON.stringify(await rig.cards())).not.toContain('abcdef');
  await pass(3);
  expect([rig.badge, rig.notifications.length]).toEqual(['1', 1]);

  await hub.call('companion.report', companionReport(2, {}));
  await hub.call('companion.report', held);
  expect(await rig.cards()).toEqual([]);
});

test.each(['before', 'after'])(
  'a turn that the companion ended is not auto-continued, when word of that comes %s its failure',
  async (when) => {
    const { rig, tab, hub, tell } = await setUp({ firstWaitSeconds: 1 });
    const endings = ['give-up', 'timeout', 'attempts'];
    const ended = endings.map((by) => ({ sessionId: by, turn: 1, by }));
    const steps = [
      () => hub.call('companion.report', companionReport(1, { ended })),
      () => tell(...[...endings, 'plain'].map((sessionId) => failure(sessionId))),
    ];
    for (const step of when === 'before' ? steps : steps.reverse()) await step();
    await pass(4);
    expect(tab.sent).toEqual(['plain']);
    expect(await rig.history()).toMatchObject([{ sessionId: 'give-up', closedAs: 'given-up' }]);
  },
);

test("a tab can change no companion's settings, nor decide for another host", async () => {
  const { hub } = await setUp();
  const send = (origin, name, input) => hub.call('companion.send', { origin, command: { name, input } });
  await expect(send(ORIGIN, 'configure', { hold: false })).rejects.toThrow('Only an extension page');
  await expect(send('http://other.test', 'decide', { id: 'a', action: 'retry' })).rejects.toThrow(
    'another host',
  );
});

test.each([
  'the companion ends the turn',
  'the companion has ended the turn',
  'a prompt is stranded',
  'the host refuses',
  'the reply is lost',
  'a budget is used up',
  'the browser sleeps',
])('a failure that was left to auto-continue is notified after all when %s', async (event) => {
  const { rig, tab, hub, tell } = await setUp({});
  const ended = [{ sessionId: 'a', turn: 1, by: 'timeout' }];
  const end = () => hub.call('companion.report', companionReport(1, { ended }));
  const first = failure('a');
  if (event === 'the companion has ended the turn') await end();
  await tell(first);
  if (event === 'the companion ends the turn') await end();
  if (event === 'a prompt is stranded') await tell({ ...first, failed: { ...first.failed, stranded: 1 } });
  if (event === 'the host refuses') tab.result = { value: { kind: 'host' } };
  if (event === 'the reply is lost') tab.result = undefined;
  if (event === 'the browser sleeps') vi.setSystemTime(Date.now() + 3600_000);
  rig.overBudget = event === 'a budget is used up';
  await pass(120);
  expect(rig.notifications).toHaveLength(1);
});

test('a failure that auto-continue deals with is not notified', async () => {
  const { rig, tab, tell } = await setUp({});
  await tell(failure('a'));
  await pass(20);
  expect([tab.sent, rig.notifications]).toEqual([['a'], []]);
});

test('a group whose first Continue was lost is not set off by a later prompt of the user', async () => {
  const { rig, tab, tell } = await setUp();
  tab.result = undefined;
  await tell(failure('a'), failure('b'));
  const cards = ['a', 'b'].map((sessionId) => ({ origin: ORIGIN, sessionId, seq: 19 }));
  await rig.call('inbox.continueAll', { cards });
  await pass(40);
  await tell(report('a', 2, 'running'), report('a', 2, 'completed', { byUser: true }));
  await pass(5);
  expect([(await rig.cards('b'))[0].refusal, tab.sent]).toEqual([{ kind: 'group-stopped' }, ['a']]);
});

test("a hold that is settled under one of a host's names is gone under the other, which has no tab", async () => {
  const { rig, hub } = await setUp();
  const route = { provider: 'p', model: 'm' };
  const about = { id: 'id', sessionId: 'a', time: 1, failure: SERVER };
  const automatic = { used: 0, cap: 10 };
  const hold = { ...about, ancestors: [], turn: 1, seq: 5, route, attempts: [], automatic, isQueued: false };
  const listed = { holds: [hold], fallbacks: [{ ...about, from: route, to: route }] };
  const other = await rig.attachTab('http://localhost:3080', () => ({}));
  await other.hub.call('companion.report', companionReport(1, listed));
  await other.leave();
  await hub.call('companion.report', companionReport(9, { boot: 'another host' }));
  expect(await rig.call('inbox.list')).toMatchObject({ cards: [{}], fallbacks: [{}] });
  await hub.call('companion.report', companionReport(2, {}));
  expect(await rig.call('inbox.list')).toMatchObject({ cards: [], fallbacks: [] });
});

/** One failure, reported under both of a host's names. The tab on the second has closed since. */
async function setUpTwins() {
  const parts = await setUp();
  const failed = failure('a');
  const other = await parts.rig.attachTab('http://localhost:3080', () => ({}));
  await other.hub.call('inbox.report', [failed]);
  await other.leave();
  await parts.tell(failed);
  return { ...parts, other: other.hub };
}

test.each([
  ['its session moves on', (hub) => hub.call('inbox.report', [report('a', 2, 'running')])],
  ['it is dismissed', (hub) => hub.call('inbox.dismiss', [{ origin: ORIGIN, sessionId: 'a', seq: 19 }])],
  ['its session is archived', (hub) => hub.call('inbox.sessionGone', { sessionId: 'a' })],
])("a card's twin under a name with no tab is out of sight for good once %s", async (_how, dealWith) => {
  const { rig, hub, other } = await setUpTwins();
  await pass(1);
  expect(rig.badge).toBe('1');
  await dealWith(hub);
  await pass(1);
  expect([await rig.cards(), rig.badge, (await other.call('inbox.list', {})).cards]).toEqual([[], '', []]);
  expect((await other.call('inbox.marks', {})).sessions).toEqual([{ sessionId: 'a', isOpen: false }]);
  expect(await openCards(await openInbox())).toMatchObject([{ origin: 'http://localhost:3080' }]);
  await rig.call('inbox.clearHistory');
  expect(await rig.cards()).toEqual([]);
});

test('a card is not hidden by a twin that overflowed, nor by one that a page made up from its session id', async () => {
  const { rig } = await setUpTwins();
  await prune((await openInbox()).transaction(STORES, 'readwrite'), ORIGIN, {
    ...INBOX_LIMITS,
    openPerHost: 0,
  });
  const { hub: poser } = await rig.attachTab('http://127.0.0.1:9', () => ({}));
  await poser.call('inbox.report', [failure('a', 1, SERVER, Date.now() + 1), report('a', 2, 'completed')]);
  expect(await rig.cards()).toMatchObject([{ origin: 'http://localhost:3080' }]);
});

test('a failure that comes while the hub waits for a frozen tab is still notified', async () => {
  const { rig, tab, tell } = await setUp();
  await rig.attachTab(ORIGIN, () => new Promise(() => {}));
  tab.inView = 'a';
  await tell(failure('a'));
  await pass(2);
  await tell(failure('b'));
  await pass(5);
  expect(rig.notifications).toMatchObject([{ message: expect.stringContaining('Title b') }]);
});

test.each([
  ['is overdue', (rig) => rig.restartHub()],
  [
    'overflows',
    async () =>
      prune((await openInbox()).transaction(STORES, 'readwrite'), ORIGIN, {
        ...INBOX_LIMITS,
        openPerHost: 1,
      }),
  ],
])('a group stops waiting for a first card that %s', async (_how, endFirst) => {
  const { rig, tab, tell } = await setUp();
  await tell(failure('a'), failure('b', 1, SERVER, Date.now() + 1));
  const keys = ['a', 'b'].map((sessionId) => ({ origin: ORIGIN, sessionId, seq: 19 }));
  // The hub is stopped between storing the group and sending its first Continue.
  await startBatch((await openInbox()).transaction(STORES, 'readwrite'), keys);
  vi.setSystemTime(Date.now() + 3600_000);
  await endFirst(rig);
  const [{ plan, refusal }] = await rig.cards('b');
  expect([plan, refusal, tab.sent]).toEqual([undefined, { kind: 'group-stopped' }, []]);
});

test("the settings hear when a tab's link comes or goes, or the tab starts again, and not of each sign of life", async () => {
  const { rig, hub } = await setUp();
  const topics = [];
  rig.view.changed.on((topic) => topics.push(topic));
  const isNews = async (watch) => {
    await hub.call('inbox.watching', watch);
    return topics.splice(0).includes('policy');
  };
  const live = { live: true, unread: 0 };
  expect(await isNews(live)).toBe(true);
  expect(await isNews(live)).toBe(false);
  expect(await isNews({ live: false, unread: 0 })).toBe(true);
  expect(await isNews(live)).toBe(true);
  expect(await isNews({ live: true })).toBe(true);
  vi.setSystemTime(Date.now() + 3600_000);
  expect(await isNews(live)).toBe(true);
});
