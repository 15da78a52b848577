import { useState } from 'preact/hooks';
import { CONTINUE_TEXT } from '../../lib/dsh/requests/commands.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { type Card, canContinue } from '../../lib/requests/card.ts';
import { classify } from '../../lib/requests/classes.ts';
import { diagnosticsOf } from '../../lib/requests/diagnostics.ts';
import { useText } from '../app.ts';
import { CopyButton } from '../ui/CopyButton.tsx';
import { useTimeFormat } from '../ui/time.ts';

export function CardDetails({ card }: { card: Card }) {
  const text = useText(inboxText);
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="inbox-details small" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="muted">
        {[text.details, text.attempts(card.retries, card.compactions)].filter(Boolean).join(' · ')}
      </summary>
      {isOpen && <Facts card={card} />}
    </details>
  );
}

function Facts({ card }: { card: Card }) {
  const text = useText(inboxText);
  const formatTime = useTimeFormat();
  const { failure, time } = card;
  const attempts =
    card.attempts.length > 0 ? card.attempts : [{ time, ...failure, cause: undefined, model: undefined }];

  return (
    <div class="stack">
      <ol class="numeric">
        {attempts.map(({ time, code, status, cause, model }, index) => (
          <li key={index} class="wrap">
            <span class="muted">{formatTime(time, 'exact')}</span>{' '}
            {[code, status, cause && text.causes[cause], model].filter(Boolean).join(' · ')}
          </li>
        ))}
      </ol>
      {failure.requestId && (
        <p class="wrap">
          <span class="muted">{text.requestId}</span> {failure.requestId}
        </p>
      )}
      {classify(failure) === 'bad-key' && <p class="muted">{text.withheld}</p>}
      {card.state === 'open' && !card.hold && canContinue(card) && (
        <p>
          <span class="muted">{text.continue}</span>{' '}
          {card.seamless ? text.addsNothing : text.addsMessage(CONTINUE_TEXT)}
        </p>
      )}
      <div class="row wraps">
        <CopyButton content={diagnosticsOf(card)} label={text.copy} />
      </div>
    </div>
  );
}
