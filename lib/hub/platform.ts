import type { Localized } from '../i18n/text.ts';
import type { RpcRequest } from '../messages/rpc.ts';
import type { HostGrants } from './sites.ts';

export interface KeyValueStore {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
}

/** All that the hub needs from where it runs. IndexedDB is that context's own. */
export interface HubPlatform {
  /** Survives a browser restart. */
  durable: KeyValueStore;
  /** Survives a restart of the hub, but not of the browser. */
  transient: KeyValueStore;
  sendToTab(tabId: number, request: RpcRequest): Promise<unknown>;
  sendToExtensionPages(request: RpcRequest): void;
  focusTab(tabId: number): Promise<void>;
  openTab(url: string, options: { active: boolean }): Promise<unknown>;
  /** A system notification, where the browser has them. One with the same `id` is replaced. */
  notify(id: string, notification: Localized<{ title: string; message: string }>): void;
  /** Absent where nothing has to be granted. */
  grants?: HostGrants;
  /** Starts the hub again at this time, where it can have been stopped by then. */
  wakeAt?(time: number): void;
  setBadge(text: string): void;
  /** Makes these switches read as off from the first instant of every later page load. */
  holdSwitchesOff(names: string[]): Promise<void>;
}
