import { useEffect, useRef, useState } from 'preact/hooks';
import { newsText } from '../../lib/i18n/failures.ts';
import { type Card, failureIdOf } from '../../lib/requests/card.ts';
import { useText } from '../app.ts';
import { useInbox } from './hooks.ts';

/** Reads new cards out to screen readers, whichever view is showing. */
export function Announcer({ onNew }: { onNew?(cards: Card[]): void }) {
  const describe = useText(newsText);
  const cards = useInbox().data?.cards;
  const known = useRef<Set<string> | undefined>(undefined);
  const [news, setNews] = useState<Card[]>([]);
  useEffect(() => {
    if (!cards) return;
    const fresh = cards.filter((card) => known.current?.has(failureIdOf(card)) === false);
    known.current = new Set(cards.map(failureIdOf));
    if (fresh.length === 0) return;
    setNews(fresh);
    onNew?.(fresh);
  }, [cards]);
  const { title, message } = describe(news);
  return (
    <div class="visually-hidden" aria-live="polite" data-announcer>
      {news[0] && <p key={failureIdOf(news[0])}>{`${title}: ${message}`}</p>}
    </div>
  );
}
