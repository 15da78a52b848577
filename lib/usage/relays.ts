import { DEEPSEEK_PROVIDERS } from './deepseek.ts';
import { VENDOR_DOMAINS } from './prices.ts';
import type { Endpoint, Reading } from './reading.ts';
import { MAX_NAME_LENGTH } from './row.ts';

/** A provider that has a vendor's id and someone else's address. */
function isRelay({ provider, address }: Endpoint): boolean {
  const domains = VENDOR_DOMAINS.get(DEEPSEEK_PROVIDERS.includes(provider) ? 'deepseek' : provider) ?? [];
  const name = `.${address.replace(/:\d+$/, '')}`;
  return domains.length > 0 && !domains.some((domain) => name.endsWith(`.${domain}`));
}

/** Books such a provider's requests under a name of its own, like `openai@relay.example`, which has no price. */
export function withRelaysNamed(readings: Reading[], endpoints: Endpoint[]): Reading[] {
  const names = new Map(
    endpoints
      .filter(isRelay)
      .map(({ provider, address }) => [provider, `${provider}@${address}`.slice(0, MAX_NAME_LENGTH)]),
  );
  return readings.map((reading) => ({
    ...reading,
    rows: reading.rows.map((row) => ({ ...row, provider: names.get(row.provider) ?? row.provider })),
  }));
}
