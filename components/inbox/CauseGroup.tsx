import { causeOf, causeText } from '../../lib/i18n/failures.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { type Card, canContinue, keyOf, type ModelChoice } from '../../lib/requests/card.ts';
import { useApp, useText } from '../app.ts';
import { useCanPerform } from '../limitations/hooks.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { FailureCard } from './FailureCard.tsx';
import { HoldGroupActions } from './HoldGroupActions.tsx';
import { useOtherModel } from './other-model.tsx';

/** The cards that share a cause. From two on, the advice is given once and one action serves them all. */
export function CauseGroup({ cards }: { cards: Card[] }) {
  const [first, second] = cards;
  return (
    <div class="card inbox-group">
      {first && second && <GroupHeader cards={cards} first={first} />}
      {cards.map((card) => (
        <FailureCard key={`${card.sessionId} ${card.seq}`} card={card} isGrouped={!!second} />
      ))}
    </div>
  );
}

function GroupHeader({ cards, first }: { cards: Card[]; first: Card }) {
  const text = useText(inboxText);
  const [name, advice] = useText(causeText)[causeOf(first.failure)];
  const Actions = first.hold ? HoldGroupActions : GroupActions;
  const stranded = cards.reduce((sum, card) => sum + card.stranded, 0);
  return (
    <div class="inbox-group-header stack" data-group>
      <h2>
        <span class="error">{name}</span> · {text.sessions(cards.length)}
      </h2>
      <p>{advice}</p>
      {stranded > 0 && <p class="inbox-notice small">{text.stranded(stranded)}</p>}
      <Actions cards={cards} first={first} />
    </div>
  );
}

function GroupActions({ cards, first }: { cards: Card[]; first: Card }) {
  const { hub } = useApp();
  const text = useText(inboxText);
  const [run, refusal] = useAction();
  const canPerform = useCanPerform(first.origin);
  const keys = cards.map(keyOf);
  const isUnderWay = cards.some(({ plan }) => plan?.by === 'group');
  const continueAll = (model?: ModelChoice) => {
    otherModel.close();
    run(hub.call('inbox.continueAll', { cards: keys, model }));
  };
  const otherModel = useOtherModel(first, continueAll);
  return (
    <>
      <div class="inbox-actions">
        {cards.some(canContinue) && canPerform('readHistory', 'promptSession') && (
          <>
            <Button
              class={isUnderWay ? '' : 'primary'}
              data-action={isUnderWay ? 'cancel-all' : 'continue-all'}
              title={text.continueAllHint}
              onPress={() => (isUnderWay ? run(hub.call('inbox.cancelPlans', keys)) : continueAll())}
            >
              {isUnderWay ? text.cancel : text.continueAll}
            </Button>
            {otherModel.toggle}
          </>
        )}
        <Button class="quiet" data-action="dismiss-all" onPress={() => run(hub.call('inbox.dismiss', keys))}>
          {text.dismissAll}
        </Button>
      </div>
      {otherModel.picker}
      <RefusalNote refusal={refusal} />
    </>
  );
}
