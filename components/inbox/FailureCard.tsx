import { useContext } from 'preact/hooks';
import { holdText } from '../../lib/i18n/companion.ts';
import { causeOf, causeText } from '../../lib/i18n/failures.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { type Card, canContinue, keyOf } from '../../lib/requests/card.ts';
import { classify, type FailureClass } from '../../lib/requests/classes.ts';
import { useApp, useHubQuery, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { useTimeFormat } from '../ui/time.ts';
import { CardActions } from './CardActions.tsx';
import { CardDetails } from './CardDetails.tsx';
import { CardStatus } from './CardStatus.tsx';
import { InboxContext } from './context.ts';
import { HoldControls } from './HoldControls.tsx';

/** The advice for these is to change something first, so sending again is offered but not urged. */
const FAILS_AGAIN: FailureClass[] = [
  'invalid-request',
  'unknown-model',
  'context-overflow',
  'content-refused',
];

/** One failed turn, open or closed. */
export function FailureCard({ card, isGrouped = false }: { card: Card; isGrouped?: boolean }) {
  const { hub, inPage } = useApp();
  const text = useText(inboxText);
  const { hostName } = useContext(InboxContext);
  const formatTime = useTimeFormat();
  const { origin, sessionId, title = text.untitled, time, failure, route, subagent, closedAs, hold } = card;
  const { held } = useText(holdText);
  const [name, advice] = useText(causeText)[causeOf(failure)];
  const isOpen = card.state === 'open';
  const isUrged = !isGrouped && !FAILS_AGAIN.includes(classify(failure));
  const Heading = isGrouped ? 'h3' : 'h2';
  const where = [subagent && text.subagent, !inPage && hostName(origin), route?.provider, route?.model];
  return (
    <article
      class="inbox-card stack"
      aria-label={`${title}: ${name}`}
      tabIndex={-1}
      data-class={classify(failure)}
      data-card={isOpen ? sessionId : undefined}
      data-closed={closedAs}
    >
      <div>
        <div class="row">
          <Heading class="grow truncate" title={title}>
            {title}
          </Heading>
          <span class="muted small numeric">{formatTime(time)}</span>
        </div>
        <p class="muted small wrap">{where.filter(Boolean).join(' · ')}</p>
      </div>
      <div>
        <p>
          <strong class={isOpen && !isGrouped ? 'error' : ''}>{name}</strong>
          <span class="muted">
            {failure.status && ` · HTTP ${failure.status}`}
            {hold && ` · ${held}`}
            {closedAs && ` · ${text.closings[closedAs]}`}
          </span>
        </p>
        {isOpen && !hold && !canContinue(card) ? (
          <p>{text.oneShot}</p>
        ) : (
          isOpen && !isGrouped && <p>{advice}</p>
        )}
      </div>
      {failure.message && <p class="inbox-message muted small wrap">{failure.message}</p>}
      {isOpen && card.stranded > 0 && <Stranded key={card.stranded} card={card} />}
      {isOpen && <CardStatus card={card} />}
      {isOpen && !hold && <CardActions card={card} isUrged={isUrged} />}
      {hold ? (
        <HoldControls card={card} hold={hold} isUrged={isUrged} />
      ) : (
        <div class="inbox-footer">
          <CardDetails card={card} />
          {isOpen && (
            <Button
              class="quiet small"
              data-action="dismiss"
              onPress={() => hub.call('inbox.dismiss', [keyOf(card)])}
            >
              {text.dismiss}
            </Button>
          )}
        </div>
      )}
    </article>
  );
}

function Stranded({ card: { origin, sessionId, stranded } }: { card: Card }) {
  const text = useText(inboxText);
  const { data: prompts } = useHubQuery('inbox.stranded', { origin, sessionId }, 'tabs');
  return (
    <div class="inbox-notice small" data-stranded>
      <p>{text.stranded(stranded)}</p>
      {prompts?.map((prompt, index) => (
        <q key={index} class="muted truncate">
          {prompt}
        </q>
      ))}
    </div>
  );
}
