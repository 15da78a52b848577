import { computed, effect, signal, untracked } from '@preact/signals';
import { projectedTokensOf } from '../../dsh/projections.ts';
import { quotaReader } from '../../dsh/quota.ts';
import { isWorthReading } from '../../dsh/usage-facts.ts';
import { QUOTA_REFRESH_MS, type Quota } from '../../usage/quota.ts';
import { sleep } from '../../util/async.ts';
import { chore } from '../../util/chore.ts';
import { companionOf } from '../companion/index.ts';
import type { HostConnection } from '../connection.ts';
import { skipsPastSessions, sweep } from './backlog.ts';
import { endpointCache, watchListing } from './host-facts.ts';
import { journalReader } from './journal.ts';
import { logReader } from './log-reader.ts';
import { followOpenSession } from './open-session.ts';
import { readAhead } from './read-ahead.ts';
import { createRecorder } from './recorder.ts';
import { sessionReader } from './session-reader.ts';

/** dsh has this long after our first read for its own first history, which takes longer the more sessions it has. */
const headStartMs = (sessionCount: number) => Math.min(3000, 400 + 2 * sessionCount);
const REST_MS = { journal: 400, others: 1000 };

/** Keeps the ledger up to date with this host: the open session first, then the others. */
export function startUsage(connection: HostConnection) {
  const { host, sessions, page, hub, caughtUp, signal: lifetime } = connection;
  const companion = companionOf(connection);
  const hasCompanion = computed(() => companion.status.value && companion.status.value.kind === 'ready');
  const logs = logReader(connection);
  const recorder = createRecorder(hub, () => hasCompanion.peek(), endpointCache(connection));
  watchListing(connection, recorder.setListed);
  const openId = computed(() => page.status.value?.openSessionId);
  if (!openId.peek()) {
    // dsh is still waiting for its list, and will be busy drawing it.
    logs.prepare();
    readAhead(connection, logs, recorder).catch(() => {});
  }
  const projectedTokens = signal<number | undefined>(undefined);

  const readSession = sessionReader(connection, logs, recorder);
  const open = followOpenSession(connection, readSession, openId);

  let due = { touched: new Set<string>(), all: false };
  let skipsPast = true;
  async function sweepOf(taken: typeof due): Promise<boolean> {
    if (taken.all) {
      await open.settled().then(() => sleep(headStartMs(sessions.rows.length)));
      skipsPast = await skipsPastSessions(hub);
    }
    return sweep(connection, recorder, readSession, { ...taken, skipsPast, giveWay: open.settled });
  }
  const others = chore(
    async () => {
      const taken = due;
      due = { touched: new Set(), all: false };
      const isDone = await sweepOf(taken).catch(() => false);
      if (!isDone) due = { touched: new Set([...due.touched, ...taken.touched]), all: due.all || taken.all };
      return isDone;
    },
    REST_MS.others,
    lifetime,
  );
  const journal = chore(journalReader(connection, companion, recorder), REST_MS.journal, lifetime);

  let isListed = false;
  const lookAtAll = () => {
    open.request();
    // A sweep over no list would report that nothing is left to read.
    if (!isListed) return;
    due.all = true;
    others.request();
  };
  caughtUp.on(() => {
    isListed = true;
    lookAtAll();
  }, lifetime);
  hub.changed.on((topic) => topic === 'settings' && lookAtAll(), lifetime);
  const touch = (sessionId: string) => {
    due.touched.add(sessionId);
    others.request();
  };
  host.notices.on((notice) => {
    if (notice.kind === 'signal') return;
    const isOpen = notice.sessionId === openId.peek();
    // Waking a session adds a mark to its log. Unread, that would cost a cold read on the next visit.
    const isWoken = notice.kind === 'added' && sessions.get(notice.sessionId)?.blank === false;
    if (!isWoken && !isWorthReading(notice, isOpen || host.wire === 'legacy')) return;
    if (isOpen) open.touch();
    else touch(notice.sessionId);
  }, lifetime);
  const showProjection = () => {
    projectedTokens.value = projectedTokensOf(sessions.get(openId.peek() ?? '')?.projections);
  };
  sessions.changed.on(showProjection, lifetime);

  /** A host's list may omit the context estimate, and a notice comes only with its next change. */
  const readProjections = async (sessionId: string) => {
    const session = (await host.capabilities.findForm('readProjections')) && (await sessions.find(sessionId));
    const projections = session && (await host.readProjections(session));
    if (projections) sessions.mergeProjections(sessionId, projections);
  };

  const stops = [
    effect(() => {
      if (openId.value && page.isLive.value) readProjections(openId.value).catch(() => {});
    }),
    effect(() => {
      const sessionId = openId.value;
      untracked(showProjection);
      if (!sessionId) return;
      // A finished sweep over all sessions has read this one's subagents too.
      untracked(skipsPast || due.all ? lookAtAll : open.request);
      // A read that is still due for it would go to the next open session.
      return () => void (open.isTouched() && untracked(() => touch(sessionId)));
    }),
    effect(() => void (companion.status.value && untracked(journal.request))),
  ];
  for (const stop of stops) lifetime.addEventListener('abort', stop);

  const readQuota = quotaReader(host);
  let quota: { at: number; reading: Promise<Quota> } | undefined;
  return {
    openId,
    lastRead: open.lastRead,
    projectedTokens,
    hasCompanion,
    refresh: open.request,
    readAgain: open.touch,
    /** However many views ask, the host is asked once a minute. Nothing before the link is first up. */
    quota(): Promise<Quota> | undefined {
      const isDue = quota ? Date.now() - quota.at > 0.9 * QUOTA_REFRESH_MS : page.isLive.peek();
      if (isDue) {
        quota = { at: Date.now(), reading: readQuota() };
        quota.reading.catch(() => (quota = undefined));
      }
      return quota?.reading;
    },
  };
}
