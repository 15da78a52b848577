import { holdText } from '../../lib/i18n/companion.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { useText } from '../app.ts';
import { useInbox } from './hooks.ts';

export function PillFailures() {
  const text = useText(inboxText);
  const { cards = [], delays = [], fallbacks = [] } = useInbox().data ?? {};
  const { fellBack } = useText(holdText);
  const notes = delays.length + fallbacks.length;
  if (cards.length === 0)
    return notes > 0 ? (
      <span
        class="count delayed"
        role="img"
        aria-label={delays.length > 0 ? text.delays(delays.length) : fellBack}
        data-delays
      >
        {notes}
      </span>
    ) : null;
  return (
    <span class="count" role="img" aria-label={text.failures(cards.length)} data-failures>
      {cards.length}
    </span>
  );
}
