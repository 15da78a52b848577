import type { Decision } from '../../lib/companion/protocol.ts';
import { holdText } from '../../lib/i18n/companion.ts';
import { durationText } from '../../lib/i18n/duration.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import type { Card, CardHold } from '../../lib/requests/card.ts';
import { useApp, useText } from '../app.ts';
import { useCommand } from '../companion/hooks.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { useNow } from '../ui/time.ts';
import { CardDetails } from './CardDetails.tsx';
import { useOtherModel } from './other-model.tsx';

/** The clock and the actions of a card whose turn still waits. */
export function HoldControls({ card, hold, isUrged }: { card: Card; hold: CardHold; isUrged: boolean }) {
  const { hub } = useApp();
  const text = { ...useText(inboxText), ...useText(holdText) };
  const send = useCommand(card.origin);
  const [run, refusal] = useAction();
  const { id, ancestors } = hold;

  const decide = (input: Decision) => {
    otherModel.close();
    run(send({ name: 'decide', input }));
  };
  const otherModel = useOtherModel(card, ({ route }) => decide({ id, action: 'retry', route }));
  const open = () =>
    run(
      hub.call('inbox.openSession', { origin: card.origin, sessionId: ancestors.at(-1) ?? card.sessionId }),
    );
  return (
    <>
      <HoldClock hold={hold} />
      <div class="inbox-actions">
        <Button
          class={isUrged ? 'primary' : ''}
          data-action="retry"
          title={text.retryHint}
          onPress={() => decide({ id, action: 'retry' })}
        >
          {text.retry}
        </Button>
        {otherModel.toggle}
        <Button data-action="open" onPress={open}>
          {ancestors.length > 0 ? text.openParent : text.openSession}
        </Button>
      </div>
      {otherModel.picker}
      <RefusalNote refusal={refusal} />
      <div class="inbox-footer">
        <CardDetails card={card} />
        <Button class="quiet small" data-action="give-up" onPress={() => decide({ id, action: 'give-up' })}>
          {text.giveUp}
        </Button>
      </div>
    </>
  );
}

function HoldClock({ hold: { timeout, automatic, isQueued } }: { hold: CardHold }) {
  const text = useText(holdText);
  const duration = useText(durationText);
  const now = useNow(timeout?.at ?? 0);
  const describe = () => {
    if (isQueued) return text.queued;
    if (!timeout) return text.noTimeout;
    return now < timeout.at ? text.timeout[timeout.action](duration(timeout.at - now)) : text.overdue;
  };
  return (
    <div class="inbox-plan small numeric" data-hold>
      <p>{describe()}</p>
      {(automatic.used > 0 || timeout?.action === 'retry') && (
        <p data-automatic>{text.automatic(automatic.used, automatic.cap)}</p>
      )}
    </div>
  );
}
