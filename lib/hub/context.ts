import type { HubPlatform } from './platform.ts';
import type { HubSettings } from './settings.ts';
import type { Tabs } from './tabs.ts';

/** What each feature of the hub is given. */
export interface HubContext {
  platform: HubPlatform;
  tabs: Tabs;
  settings: HubSettings;
}
