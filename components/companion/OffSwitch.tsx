import { holdText } from '../../lib/i18n/companion.ts';
import { useText } from '../app.ts';
import type { PanelState } from '../page/state.ts';
import { Button } from '../ui/Button.tsx';

/** The master switch of the copy that a host serves, which has no popup to hold one. */
export type SetEnabled = (on: boolean) => unknown;

export function TurnOff({ panel, setEnabled }: { panel: PanelState; setEnabled: SetEnabled }) {
  const text = useText(holdText);
  if (!panel.isOpen.value) return null;
  return (
    <div class="companion-footer row small">
      <span class="grow muted">{text.servedHere}</span>
      <Button class="quiet" data-action="turn-off" onPress={() => setEnabled(false)}>
        {text.turnOff}
      </Button>
    </div>
  );
}

/** All that is left in the page while the switch is off. */
export function TurnOn({ setEnabled }: { setEnabled: SetEnabled }) {
  const text = useText(holdText);
  return (
    <Button
      class="quiet icon"
      data-action="turn-on"
      title={text.turnOn}
      aria-label={text.turnOn}
      onPress={() => setEnabled(true)}
    >
      <svg width="14" height="14" viewBox="0 0 14 14" fill="none" stroke="currentColor" aria-hidden="true">
        <path d="M7 1v6M4 3a5 5 0 1 0 6 0" stroke-width="1.3" stroke-linecap="round" />
      </svg>
    </Button>
  );
}
