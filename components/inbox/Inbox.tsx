import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { groupByCause } from '../../lib/requests/card.ts';
import { isWatched } from '../../lib/requests/watch.ts';
import { useHubQuery, useText } from '../app.ts';
import { CompanionHint } from '../companion/CompanionHint.tsx';
import { useCompanions } from '../companion/hooks.ts';
import { LimitationNotice } from '../limitations/LimitationNotice.tsx';
import { useHostName } from '../sites/host-name.ts';
import { Pending } from '../ui/Pending.tsx';
import { useNow } from '../ui/time.ts';
import { CauseGroup } from './CauseGroup.tsx';
import { FallbackRow, WaitRow } from './CompanionRows.tsx';
import { InboxContext } from './context.ts';
import { DelayRow } from './DelayRow.tsx';
import { History } from './History.tsx';
import { AllClear, HostNotices } from './HostNotices.tsx';
import { useHosts, useInbox } from './hooks.ts';

const WATCH_CHECK_MS = 15_000;

export function Inbox() {
  const text = useText(inboxText);
  const [showsHistory, setShowsHistory] = useState(false);
  const { data: inbox, error } = useInbox();
  const { data: hosts, error: hostsError } = useHosts();
  const { data: auto } = useHubQuery('policy.auto', {}, 'policy');
  const hostName = useHostName();
  const now = useNow(undefined, WATCH_CHECK_MS);
  const root = useKeptFocus();

  const watched = hosts?.filter((host) => isWatched(host, now)).map(({ origin }) => origin) ?? [];
  const liveDelays = inbox?.delays.filter(({ origin }) => watched.includes(origin)) ?? [];
  const delays = [...new Map(liveDelays.map((delay) => [delay.sessionId, delay])).values()];
  const waits = inbox?.waits.filter(({ origin }) => watched.includes(origin)) ?? [];
  const companions = useCompanions();
  // A companion of another version may be holding requests unseen, so that is always said.
  const lacking =
    companions?.find(({ kind }) => kind === 'other-version') ??
    companions?.find(
      ({ kind, origin }) => kind === 'absent' && inbox?.cards.some((card) => card.origin === origin),
    );
  const openCards = inbox && hosts && (
    <>
      <LimitationNotice view="inbox" />
      <HostNotices hosts={hosts} now={now} />
      {delays.map((delay) => (
        <DelayRow key={delay.sessionId} {...delay} />
      ))}
      {[...groupByCause(inbox.cards)].map(([cause, cards]) => (
        <CauseGroup key={cause} cards={cards} />
      ))}
      {inbox.fallbacks.map((fallback) => (
        <FallbackRow key={fallback.id} fallback={fallback} />
      ))}
      {/* Waits come and go all the time, so they stand below whatever is to be clicked. */}
      {waits.map((wait) => (
        <WaitRow key={wait.sessionId} wait={wait} />
      ))}
      {[inbox.cards, delays, inbox.fallbacks, waits].flat().length === 0 && (
        <AllClear hosts={hosts} now={now} />
      )}
      <CompanionHint companion={lacking} />
    </>
  );
  return (
    <InboxContext.Provider value={{ hostName, autoCap: auto?.cap }}>
      <div ref={root} class="inbox stack">
        <div class="inbox-views row">
          <button type="button" aria-pressed={!showsHistory} onClick={() => setShowsHistory(false)}>
            {text.open} {inbox?.cards.length || ''}
          </button>
          <button
            type="button"
            data-history
            aria-pressed={showsHistory}
            onClick={() => setShowsHistory(true)}
          >
            {text.history}
          </button>
        </div>
        {showsHistory ? <History origins={hosts?.map(({ origin }) => origin) ?? []} /> : openCards}
        {!showsHistory && !openCards && <Pending error={error ?? hostsError} />}
      </div>
    </InboxContext.Provider>
  );
}

/** When what has the keyboard focus goes away, the focus moves to the card that takes its place. */
function useKeptFocus() {
  const root = useRef<HTMLDivElement>(null);
  const cardsIn = (list: Element | null) => [...(list?.querySelectorAll<HTMLElement>('[data-card]') ?? [])];
  const focused = root.current?.querySelector(':focus');
  const place = focused ? cardsIn(root.current).findIndex((card) => card.contains(focused)) : -1;
  useLayoutEffect(() => {
    if (!focused || focused.isConnected) return;
    const cards = cardsIn(root.current);
    (cards[Math.max(0, place)] ?? cards.at(-1) ?? root.current?.querySelector('button'))?.focus({
      preventScroll: true,
    });
  });
  return root;
}
