import {
  getBuiltinModelDataGeneratedAt,
  getBuiltinModels,
  getBuiltinProviders,
} from '@earendil-works/pi-ai/providers/all';
import { defineWxtModule } from 'wxt/modules';
import type { ListedTier, PriceSnapshot } from '../lib/usage/prices.ts';

const NAMED_FREE = /[:-]free$/;

/** The catalogue writes 0 for a price that it does not know, so 0 counts only for a model that is named free. */
function pricesOf(provider: Parameters<typeof getBuiltinModels>[0]): [string, ListedTier[]][] {
  return getBuiltinModels(provider)
    .filter(({ id, cost }) => cost.input > 0 || cost.output > 0 || NAMED_FREE.test(id))
    .map(({ id, cost }) => [
      id,
      [{ ...cost, inputTokensAbove: 0 }, ...(cost.tiers ?? [])]
        .sort((a, b) => a.inputTokensAbove - b.inputTokensAbove)
        .map((tier) => [tier.inputTokensAbove, tier.input, tier.output, tier.cacheRead, tier.cacheWrite]),
    ]);
}

function domainsOf(provider: Parameters<typeof getBuiltinModels>[0]): string[] {
  const hosts = getBuiltinModels(provider).flatMap(({ baseUrl }) => baseUrl.split('/')[2] ?? []);
  return [...new Set(hosts.map((host) => host.split('.').slice(-2).join('.')))];
}

/** Writes pi-ai's model ids, rates and API domains, and nothing else of that package, to `.wxt/prices.ts`. */
export default defineWxtModule((wxt) => {
  wxt.hook('prepare:types', (_wxt, entries) => {
    const generatedAt = getBuiltinModelDataGeneratedAt();
    if (!generatedAt) throw new Error('pi-ai does not say when its prices were collected.');
    const snapshot: PriceSnapshot = {
      date: new Date(generatedAt).toISOString().slice(0, 10),
      providers: Object.fromEntries(
        getBuiltinProviders().map((provider) => [provider, Object.fromEntries(pricesOf(provider))]),
      ),
      domains: Object.fromEntries(getBuiltinProviders().map((provider) => [provider, domainsOf(provider)])),
    };
    entries.push({
      path: 'prices.ts',
      text: `export const snapshot = JSON.parse(${JSON.stringify(JSON.stringify(snapshot))});\n`,
    });
  });
});
