import { computed, effect, type ReadonlySignal, signal, untracked } from '@preact/signals';
import type { HubClient } from '../hub/client.ts';
import type { Limitation } from '../messages/limitations.ts';
import { MASTER_SWITCH } from '../messages/page-channel.ts';
import type { Settings } from '../store/settings.ts';
import { keptUp } from '../util/chore.ts';
import { Emitter } from '../util/emitter.ts';
import { connectHost } from './connection.ts';
import { startFeatures, type TabFeatures } from './features.ts';
import { computeLimitations } from './limitations.ts';
import { stayListed } from './listing.ts';
import { PagePort } from './page-port.ts';

/** The extension's side of one dsh tab: between the page script and the hub. */
export interface Tab {
  page: PagePort;
  hub: HubClient;
  /** The user pressed the panel's shortcut. */
  shortcutPressed: Emitter;
  settings: ReadonlySignal<Settings | undefined>;
  enabled: ReadonlySignal<boolean>;
  /** There while the master switch is on and dsh speaks a wire that we know. */
  features: ReadonlySignal<TabFeatures | undefined>;
  limitations: ReadonlySignal<Limitation[]>;
}

export function startTab(hub: HubClient, lifetime: AbortSignal): Tab {
  const page = new PagePort(lifetime);
  const settings = signal<Settings | undefined>(undefined);
  const features = signal<TabFeatures | undefined>(undefined);
  const enabled = computed(() => settings.value?.off.includes(MASTER_SWITCH) === false);
  const wire = computed(() => page.status.value?.wire);

  const loadSettings = keptUp(async () => {
    const loaded = await hub.call('settings.get', {});
    page.send({ type: 'switches', off: loaded.off });
    settings.value = loaded;
  }, lifetime);
  hub.changed.on((topic) => topic === 'settings' && loadSettings(), lifetime);
  page.send({ type: 'report' });
  const limitations = computeLimitations(page, features);
  stayListed(page, hub, lifetime, limitations);
  // Otherwise being listed loads them, and no view has to ask a second time for what it may have missed.
  if (!page.status.peek()) loadSettings();

  const stop = effect(() => {
    if (!enabled.value || !wire.value) return;
    const connected = new AbortController();
    const dialect = wire.value;
    features.value = untracked(() => startFeatures(connectHost(dialect, page, hub, connected.signal)));
    return () => {
      connected.abort();
      features.value = undefined;
    };
  });
  lifetime.addEventListener('abort', stop);
  return { page, hub, shortcutPressed: new Emitter(), settings, enabled, features, limitations };
}
