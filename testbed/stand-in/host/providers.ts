import type { Route } from '../wire/session-events.ts';

export const DEFAULT_ROUTE: Route = { provider: 'deepseek-official', model: 'deepseek-v4-flash' };
export const CONTEXT_WINDOW = 1_000_000;

/** One provider for each place where dsh keeps a provider's settings. Both lead to the scripted one. */
export const PROVIDERS = [
  {
    provider: 'deepseek-official',
    displayName: 'DeepSeek',
    settingsNs: 'llm-deepseek',
    settingsPath: [],
    models: ['deepseek-v4-flash', 'deepseek-v4-pro'],
  },
  {
    provider: 'relay',
    displayName: 'Relay',
    settingsNs: 'llm-pi-ai',
    settingsPath: ['providers', 'relay'],
    models: ['relay-chat'],
  },
];

export const modelCatalog = (defaultRoute: Route) => ({
  default: defaultRoute,
  routableProviders: PROVIDERS.map(({ provider }) => provider),
  groups: PROVIDERS.map(({ provider, displayName, models }) => ({
    id: provider,
    name: displayName,
    models: models.map((id) => ({ id, name: id })),
  })),
  failures: [],
});
