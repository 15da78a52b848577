import { signal } from '@preact/signals';
import { createRef } from 'preact';

/** What the pill and the panel share. They are in different places in the page. */
export function createPanelState() {
  const isOpen = signal(false);
  const selected = signal<string | undefined>(undefined);
  const pill = createRef<HTMLButtonElement>();
  let takesFocus = false;
  return {
    isOpen,
    selected,
    pill,
    get takesFocus() {
      return takesFocus;
    },
    /** Only a panel that the user asked for takes the keyboard focus. */
    open(options: { focus: boolean; tab?: string }) {
      takesFocus = options.focus;
      selected.value = options.tab ?? selected.peek();
      isOpen.value = true;
    },
    close() {
      isOpen.value = false;
    },
  };
}

export type PanelState = ReturnType<typeof createPanelState>;
