import type { HubPlatform } from '../../lib/hub/platform.ts';
import { changed } from '../../lib/hub/tabs.ts';
import { PREFIX } from '../../lib/messages/page-channel.ts';
import type { RpcRequest } from '../../lib/messages/rpc.ts';
import { PAST_SESSIONS_SWITCH } from '../../lib/usage/reading.ts';
import { HELD_OFF, pageStorage } from './storage.ts';

/** Only the open session's usage is shown here, so a phone is spared reading all the others. */
const DEFAULTS: Record<string, unknown> = { settings: { off: [PAST_SESSIONS_SWITCH] } };

/**
 * A hub inside one dsh tab. The hubs of other tabs share its storage, so it tells them what it would tell the
 * extension's pages.
 */
export function pagePlatform(
  toTab: (request: RpcRequest) => Promise<unknown>,
  lifetime: AbortSignal,
): HubPlatform {
  const memory = new Map<string, unknown>();
  const otherTabs = new BroadcastChannel('dsh-lifeline');
  otherTabs.onmessage = ({ data }) => data?.call === 'changed' && toTab(data);
  lifetime.addEventListener('abort', () => (otherTabs.onmessage = null));
  // That word can overtake a change of `localStorage`, which has an event of its own.
  window.addEventListener('storage', ({ key }) => key?.startsWith(PREFIX) && toTab(changed('settings')), {
    signal: lifetime,
  });
  return {
    durable: {
      get: async (key) => pageStorage.get(key) ?? DEFAULTS[key],
      set: async (key, value) => pageStorage.set(key, value),
    },
    transient: {
      get: async (key) => memory.get(key),
      set: async (key, value) => void memory.set(key, value),
    },
    sendToTab: (_tabId, request) => toTab(request),
    sendToExtensionPages: (request) => otherTabs.postMessage(request),
    holdSwitchesOff: async (names) => pageStorage.set(HELD_OFF, names),
    // A page has no badge, no notifications that it may show unasked, and no tab but its own.
    focusTab: async () => {},
    openTab: async () => {},
    notify() {},
    setBadge() {},
  };
}
