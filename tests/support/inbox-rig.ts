import 'fake-indexeddb/auto';
import { signal } from '@preact/signals';
import { IDBFactory } from 'fake-indexeddb';
import { onTestFinished, vi } from 'vitest';
import { createHubClient } from '../../lib/hub/client.ts';
import { createInbox } from '../../lib/hub/inbox/index.ts';
import { createSettings } from '../../lib/hub/settings.ts';
import { createTabs } from '../../lib/hub/tabs.ts';
import { answer } from '../../lib/messages/rpc.ts';
import { connectHost } from '../../lib/tab/connection.ts';
import { startRequests } from '../../lib/tab/requests/index.ts';
import { requestProcedures } from '../../lib/tab/requests/procedures.ts';
import { LIVE, openPagePort } from './page-port.ts';

const overTheWire = (value) => value && JSON.parse(JSON.stringify(value));
const never = () => new Promise(() => {});

const memoryStore = (map = new Map()) => ({
  get: async (key) => map.get(key),
  set: async (key, value) => void map.set(key, value),
});

/** The inbox's side of one browser, in Node: the real hub on a fake IndexedDB. */
export function startRig() {
  const disk = new IDBFactory();
  const stores = { durable: memoryStore(), transient: memoryStore() };
  const answerers = new Map();
  const rig = {
    badge: '',
    notifications: [],
    openedTabs: [],
    overBudget: false,
    inbox: undefined,
    /** Set it to come between the hub and a tab. */
    relay: (_request, deliver) => deliver(),
    view: createHubClient((request) => toHub(request, 'extension')),
    call: (name, input = {}) => rig.view.call(name, input),
    cards: async (sessionId?) =>
      (await rig.call('inbox.list')).cards.filter((card) => !sessionId || card.sessionId === sessionId),
    history: async (query = {}) =>
      (await rig.call('inbox.history', { search: '', limit: 100, ...query })).cards,
    restartHub,
    attachTab,
    connectTab,
    openTab,
  };
  let hub = { procedures: {} };
  let tabIds = 0;
  const toHub = async (request, caller) =>
    overTheWire(await answer(hub.procedures, overTheWire(request), caller));

  /** The old hub hears no more replies and reaches no tab, as if its worker had been stopped. */
  function restartHub() {
    globalThis.indexedDB = disk;
    const self = {};
    const platform = {
      ...stores,
      async sendToTab(tabId, request) {
        if (hub !== self) return never();
        const reply = await rig.relay(request, () => answerers.get(tabId)(overTheWire(request)));
        return hub === self ? overTheWire(reply) : never();
      },
      sendToExtensionPages: ({ input }) => rig.view.changed.emit(input.topic),
      focusTab: async () => {},
      openTab: async (url) => void rig.openedTabs.push(url),
      notify: (_id, text) => rig.notifications.push(text.en),
      setBadge: (text) => Object.assign(rig, { badge: text }),
      holdSwitchesOff: async () => {},
    };
    const tabs = createTabs(platform);
    const settings = createSettings(platform, tabs);
    rig.inbox = createInbox({ platform, tabs, settings }, async () => rig.overBudget);
    hub = Object.assign(self, {
      procedures: { ...tabs.procedures, ...settings.procedures, ...rig.inbox.procedures },
    });
    return rig.inbox.runPlans();
  }

  /** A tab that answers the hub with `answerer`. */
  async function attachTab(origin, answerer) {
    const tabId = ++tabIds;
    const client = createHubClient((request) => toHub(request, { origin, tabId }));
    answerers.set(tabId, answerer);
    await client.call('tabs.report', LIVE);
    const leave = () => {
      answerers.delete(tabId);
      return client.call('tabs.leave', {});
    };
    return { hub: client, leave };
  }

  /** The real tab code on a real socket to `host`. */
  async function connectTab(host, origin = `http://127.0.0.1:${host.port}`, filterFrame?) {
    const life = new AbortController();
    const features = signal();
    const page = await openPagePort(host, origin, filterFrame);
    const procedures = requestProcedures({ features, page });
    const tab = await attachTab(origin, (request) => answer(procedures, request, undefined));
    vi.stubGlobal('document', {
      baseURI: `${origin}/`,
      visibilityState: 'hidden',
      querySelector: () => null,
    });
    const connection = connectHost(host.wire, page, tab.hub, life.signal);
    features.value = { connection, requests: startRequests(connection) };
    const caughtUp = new Promise((resolve) => connection.caughtUp.on(resolve));
    const close = () => {
      life.abort();
      page.close();
      return tab.leave();
    };
    onTestFinished(close);
    return { origin, hub: tab.hub, connection, caughtUp, close };
  }

  /** As `connectTab`, and resolves once the tab has caught up. */
  async function openTab(...args) {
    const tab = await connectTab(...args);
    await tab.caughtUp;
    await vi.waitUntil(async () => (await tab.hub.call('inbox.hosts', {}))[0]?.unread !== undefined, 30_000);
    return tab;
  }

  restartHub();
  return rig;
}
