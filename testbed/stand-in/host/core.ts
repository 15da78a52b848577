import type { EventHub } from './event-hub.ts';
import type { SessionStore } from './session-store.ts';
import type { Settings } from './settings.ts';

/** The state that the host's methods and agents share. */
export interface Core {
  providerUrl: string;
  hub: EventHub;
  store: SessionStore;
  settings: Settings;
}
