import { useRef, useState } from 'preact/hooks';
import { inboxText } from '../../lib/i18n/inbox.ts';
import type { Card, ModelChoice } from '../../lib/requests/card.ts';
import { useText } from '../app.ts';
import { useCanPerform } from '../limitations/hooks.ts';
import { Button } from '../ui/Button.tsx';
import { ModelPicker } from './ModelPicker.tsx';

/** The "Another model" button of a row of actions, and the picker that it opens below that row. */
export function useOtherModel(card: Card, onPick: (choice: ModelChoice) => void) {
  const text = useText(inboxText);
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const canPerform = useCanPerform(card.origin);
  // The companion selects a hold's model itself.
  const isOffered = canPerform('listModels') && (!!card.hold || canPerform('selectModel', 'promptSession'));
  const leave = () => {
    setOpen(false);
    button.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isOpen || event.key !== 'Escape') return;
    // The panel closes on the next one.
    event.stopPropagation();
    leave();
  };
  const pick = (choice: ModelChoice) => {
    leave();
    onPick(choice);
  };
  return {
    close: () => setOpen(false),
    toggle: isOffered && (
      <Button
        ref={button}
        data-action="other-model"
        aria-expanded={isOpen}
        onKeyDown={onKeyDown}
        onPress={() => setOpen(!isOpen)}
      >
        {text.otherModel}
      </Button>
    ),
    picker: isOpen && (
      // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside
      <div onKeyDown={onKeyDown}>
        <ModelPicker card={card} onPick={pick} />
      </div>
    ),
  };
}
