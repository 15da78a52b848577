import type { Evidence } from '../../lib/doctor/examine.ts';
import type { ShortcutKeys } from '../Shortcuts.tsx';

/** The web page that the popup speaks of, and what the browser lets the popup do with it. */
export interface PopupTab {
  id: number | undefined;
  origin: string;
  /** Asks for the host's permission. It must be the first thing that a click does. */
  enable(): Promise<boolean>;
  reload(): void;
  examine(): Promise<Evidence>;
}

/** What the browser says of where the popup was opened. */
export interface PopupPlace {
  /** Absent on a tab that is no web page. */
  tab: PopupTab | undefined;
  shortcuts: ShortcutKeys;
  openSidePanel(): void;
}
