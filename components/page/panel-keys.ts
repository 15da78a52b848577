import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Tab } from '../../lib/tab/tab.ts';
import type { PanelState } from './state.ts';

/** The shortcut and Escape. The focus goes into a panel that the user asked for, and afterwards back to where it was. */
export function usePanelKeys(tab: Tab, panel: PanelState) {
  const dialog = useRef<HTMLDivElement>(null);
  const cameFrom = useRef<Element | null>(null);
  const hasFocus = () =>
    !!dialog.current?.contains((dialog.current.getRootNode() as ShadowRoot).activeElement);

  const enter = () => {
    if (hasFocus()) return;
    cameFrom.current = document.activeElement;
    dialog.current?.querySelector<HTMLElement>('[aria-selected=true]')?.focus();
  };
  const close = () => {
    // From the pill or a notice, the document only knows of their shadow host, which takes no focus.
    if (hasFocus() && cameFrom.current instanceof HTMLElement) cameFrom.current.focus();
    if (hasFocus()) panel.pill.current?.focus();
    cameFrom.current = null;
    panel.close();
  };
  const onShortcut = () => {
    if (!panel.isOpen.peek()) panel.open({ focus: true });
    else if (panel.takesFocus || hasFocus()) close();
    // It opened by itself, and this is the keyboard's way in.
    else enter();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // dsh has shortcuts of its own.
    event.stopPropagation();
    if (event.key === 'Escape' && !event.isComposing) close();
  };

  const isOpen = panel.isOpen.value;
  useLayoutEffect(() => {
    if (isOpen && panel.takesFocus) enter();
  }, [isOpen, panel.selected.value]);
  useLayoutEffect(() => {
    const mounted = new AbortController();
    tab.shortcutPressed.on(onShortcut, mounted.signal);
    return () => mounted.abort();
  }, [tab, panel]);
  return { dialog, close, onKeyDown };
}
