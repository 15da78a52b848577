import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { onTestFinished } from 'vitest';
import { createHubClient } from '../../lib/hub/client.ts';
import { createSettings } from '../../lib/hub/settings.ts';
import { createTabs } from '../../lib/hub/tabs.ts';
import { createUsage } from '../../lib/hub/usage/index.ts';
import { answer } from '../../lib/messages/rpc.ts';
import { defaultPreferences } from '../../lib/usage/preferences.ts';

export const ORIGIN = 'http://127.0.0.1:3080';
export const ALIAS = 'http://localhost:3080';
export const ALL_TIME = { from: 0, to: Date.UTC(2100, 0) };
export const FLASH = { provider: 'deepseek-official', model: 'deepseek-flash' };
export const MONDAY_PEAK = Date.parse('2026-10-12T02:00Z');

export const preferences = (changes = {}) => ({ ...defaultPreferences('USD'), ...changes });

let rowCount = 0;
export const row = (fields = {}) => ({
  id: `line/${++rowCount}`,
  time: MONDAY_PEAK,
  ...FLASH,
  purpose: 'chat',
  outcome: 'ok',
  ...fields,
});

export function inTimeZone(zone) {
  const before = process.env.TZ;
  process.env.TZ = zone;
  onTestFinished(() => {
    if (before === undefined) delete process.env.TZ;
    else process.env.TZ = before;
  });
}

const overJson = (value) => JSON.parse(JSON.stringify(value));
function memory() {
  const values = new Map();
  return {
    get: async (key) => structuredClone(values.get(key)),
    set: async (key, value) => void values.set(key, value),
  };
}

/** The hub's usage feature on an empty database. Messages travel as JSON, as they do in Chrome. */
export function startHub() {
  globalThis.indexedDB = new IDBFactory();
  const notifications = [];
  const platform = {
    durable: memory(),
    transient: memory(),
    sendToTab: async () => ({}),
    sendToExtensionPages() {},
    holdSwitchesOff: async () => {},
    notify: (_id, { en }) => notifications.push(en.title),
  };
  const boot = () => {
    const tabs = createTabs(platform);
    const settings = createSettings(platform, tabs);
    const usage = createUsage({ platform, tabs, settings });
    return { usage, procedures: { ...tabs.procedures, ...settings.procedures, ...usage.procedures } };
  };
  let running = boot();
  const clientFor = (caller, hub?) =>
    createHubClient(async (request) =>
      overJson(await answer((hub ?? running).procedures, overJson(request), caller)),
    );
  const panel = clientFor('extension');
  const tab = (origin = ORIGIN, tabId = 1) => clientFor({ origin, tabId });
  return {
    panel,
    tab,
    notifications,
    isOverBudget: () => running.usage.isOverBudget(),
    restart() {
      running = boot();
    },
    /** Another hub on the same database, as a phone has in each tab. */
    secondHub: () => clientFor({ origin: ORIGIN, tabId: 1 }, boot()),
    store: (session, rows, origin = ORIGIN) =>
      tab(origin).call('usage.record', {
        readings: [
          { session: typeof session === 'string' ? { sessionId: session } : session, rows, completeAt: 1 },
        ],
      }),
    report: (query = {}) => panel.call('usage.report', { ...ALL_TIME, by: 'sessionId', ...query }),
    session: async (sessionId, origin = ORIGIN) =>
      (await tab(origin).call('usage.session', { sessionId })).usage,
  };
}

export const tokensByPart = ({ parts }) => Object.fromEntries(parts.map(({ key, tokens }) => [key, tokens]));
