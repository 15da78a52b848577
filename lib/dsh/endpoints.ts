import * as v from 'valibot';
import { type Endpoint, MAX_ENDPOINTS } from '../usage/reading.ts';
import { MAX_NAME_LENGTH } from '../usage/row.ts';
import type { Host } from './host.ts';
import { settingsLike } from './settings-values.ts';

/** Only the host's name is taken, since a relay's path or query can hold a key. */
const Address = v.fallback(
  v.optional(
    v.pipe(
      v.object({ baseURL: v.pipe(v.string(), v.url()) }),
      v.transform(({ baseURL }) => new URL(baseURL).host.slice(-MAX_NAME_LENGTH)),
    ),
  ),
  undefined,
);

/** DeepSeek's adapter has one provider. pi-ai's has them by id. */
const Adapter = v.union([
  v.pipe(
    v.object({ ns: v.literal('llm-deepseek'), value: Address }),
    v.transform(({ value }) => ({ 'deepseek-official': value })),
  ),
  v.pipe(
    v.object({ ns: v.literal('llm-pi-ai'), value: v.object({ providers: v.record(v.string(), Address) }) }),
    v.transform(({ value }) => value.providers),
  ),
]);

/** The providers whose settings give a base URL. dsh does not tell of one that comes from its environment. */
export async function readEndpoints(host: Host): Promise<Endpoint[]> {
  return (await settingsLike(host, Adapter))
    .flatMap((adapter) => Object.entries<string | undefined>(adapter))
    .flatMap(([provider, address]) =>
      address ? { provider: provider.slice(0, MAX_NAME_LENGTH), address } : [],
    )
    .slice(0, MAX_ENDPOINTS);
}
