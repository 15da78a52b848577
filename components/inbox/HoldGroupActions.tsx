import { holdText } from '../../lib/i18n/companion.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import type { Card } from '../../lib/requests/card.ts';
import type { Route } from '../../lib/requests/turn.ts';
import { useText } from '../app.ts';
import { useCommand } from '../companion/hooks.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { useOtherModel } from './other-model.tsx';

/** One action for all the holds that share a cause. */
export function HoldGroupActions({ cards, first }: { cards: Card[]; first: Card }) {
  const text = { ...useText(inboxText), ...useText(holdText) };
  const send = useCommand(first.origin);
  const [run, refusal] = useAction();
  const ids = cards.flatMap(({ hold }) => hold?.id ?? []);
  const isUnderWay = cards.some(({ hold }) => hold?.isQueued);

  const retryAll = (route?: Route) => {
    otherModel.close();
    run(send({ name: 'retryInTurn', input: { ids, route } }));
  };
  const otherModel = useOtherModel(first, ({ route }) => retryAll(route));
  const giveUpAll = async () => {
    for (const id of ids) {
      const refused = await send({ name: 'decide', input: { id, action: 'give-up' } });
      if (refused && refused.kind !== 'settled') return refused;
    }
  };
  return (
    <>
      <div class="inbox-actions">
        <Button
          class={isUnderWay ? '' : 'primary'}
          data-action={isUnderWay ? 'cancel-all' : 'retry-all'}
          title={text.continueAllHint}
          onPress={() => (isUnderWay ? run(send({ name: 'unqueue', input: { ids } })) : retryAll())}
        >
          {isUnderWay ? text.cancel : text.retryAll}
        </Button>
        {otherModel.toggle}
        <Button class="quiet" data-action="give-up-all" onPress={() => run(giveUpAll())}>
          {text.giveUpAll}
        </Button>
      </div>
      {otherModel.picker}
      <RefusalNote refusal={refusal} />
    </>
  );
}
