import { useContext } from 'preact/hooks';
import { durationText } from '../../lib/i18n/duration.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { DEFAULT_ATTEMPT_CAP } from '../../lib/requests/backoff.ts';
import { type Card, keyOf, type Plan, progressOf, SETTLE_MS } from '../../lib/requests/card.ts';
import { useApp, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { useNow } from '../ui/time.ts';
import { InboxContext } from './context.ts';

/** What is happening to an open card, or is about to. */
export function CardStatus({ card }: { card: Card }) {
  const { hub } = useApp();
  const { autoCap } = useContext(InboxContext);
  const text = useText(inboxText);
  const duration = useText(durationText);
  const { plan, intent, refusal, streak } = card;
  const waitUntil = card.time + (card.failure.providerRetryAfterMs ?? 0);
  const now = useNow(Math.max(waitUntil, plan?.at ?? 0, (intent?.time ?? 0) + SETTLE_MS));
  const progress = progressOf(card, now);

  const describe = ({ by, at, overBudget }: Plan) => {
    if (overBudget) return text.overBudget;
    if (at === undefined) return text.groupWaits;
    const wait = duration(at - now);
    return by === 'auto' ? text.autoIn(wait, streak + 1, autoCap ?? DEFAULT_ATTEMPT_CAP) : text.groupIn(wait);
  };
  if (plan) {
    return (
      <div class="inbox-plan row small" data-plan={plan.by}>
        <span class="grow numeric">{describe(plan)}</span>
        <Button
          class="quiet"
          data-action="cancel"
          onPress={() => hub.call('inbox.cancelPlans', [keyOf(card)])}
        >
          {text.cancel}
        </Button>
      </div>
    );
  }
  if (progress) {
    return (
      <p class="inbox-plan small" role="status" data-progress={progress}>
        {text.progress[progress]}
      </p>
    );
  }
  return (
    <>
      {waitUntil > now && <p class="small numeric">{text.retryAfter(duration(waitUntil - now))}</p>}
      <RefusalNote refusal={refusal} />
    </>
  );
}
