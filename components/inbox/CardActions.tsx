import { CONTINUE_TEXT } from '../../lib/dsh/requests/commands.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import {
  type Card,
  canContinue,
  isSettling,
  keyOf,
  type ModelChoice,
  SETTLE_MS,
} from '../../lib/requests/card.ts';
import { useApp, useText } from '../app.ts';
import { useCanPerform } from '../limitations/hooks.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { useNow } from '../ui/time.ts';
import { useOtherModel } from './other-model.tsx';

export function CardActions({ card, isUrged }: { card: Card; isUrged: boolean }) {
  const { hub } = useApp();
  const text = useText(inboxText);
  const [run, refusal] = useAction();
  const isBusy = isSettling(card, useNow((card.intent?.time ?? 0) + SETTLE_MS));
  const { origin, sessionId, subagent } = card;

  const canPerform = useCanPerform(origin);
  const resumesGoal = card.resumesGoal && canPerform('resumeGoal');

  const proceed = (model?: ModelChoice) => {
    otherModel.close();
    run(hub.call('inbox.continue', { ...keyOf(card), model }));
  };
  const otherModel = useOtherModel(card, proceed);
  const open = () =>
    run(hub.call('inbox.openSession', { origin, sessionId: subagent?.parentId ?? sessionId }));
  return (
    <>
      {resumesGoal && (
        <p class="small" data-goal>
          {text.resumesGoal}
        </p>
      )}
      <div class="inbox-actions">
        {canContinue(card) && canPerform('readHistory', subagent ? 'promptSubagent' : 'promptSession') && (
          <Button
            class={isUrged ? 'primary' : ''}
            data-action="continue"
            title={
              resumesGoal
                ? text.resumesGoal
                : card.seamless
                  ? text.addsNothing
                  : text.addsMessage(CONTINUE_TEXT)
            }
            aria-disabled={isBusy}
            onPress={() => isBusy || proceed()}
          >
            {text.continue}
          </Button>
        )}
        {!subagent && otherModel.toggle}
        <Button data-action="open" onPress={open}>
          {subagent ? text.openParent : text.openSession}
        </Button>
      </div>
      {otherModel.picker}
      <RefusalNote refusal={refusal} />
    </>
  );
}
