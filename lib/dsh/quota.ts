import * as v from 'valibot';
import { lenient } from '../messages/fields.ts';
import { Currency } from '../usage/preferences.ts';
import { MAX_ACCOUNTS, type Quota } from '../usage/quota.ts';
import { Instant, Name } from '../usage/row.ts';
import type { Host } from './host.ts';
import { HostRefusal } from './http.ts';
import { invoke, isUnavailable } from './invoke.ts';
import { listOf } from './schemas.ts';
import { settingsLike } from './settings-values.ts';

const GO = 'opencode-go';
const GO_UNAVAILABLE = 'opencode-go/usage-unavailable';

const Window = v.pipe(
  v.object({
    status: v.string(),
    percent: v.number(),
    resetsAt: v.pipe(v.string(), v.transform(Date.parse), Instant),
  }),
  v.transform(({ status, percent, resetsAt }) => ({
    percent: status === 'rate-limited' ? 100 : Math.min(100, Math.max(0, percent)),
    resetsAt,
  })),
);
const Switched = v.object({
  lastSwitch: lenient(v.object({ fromRef: Name, toRef: Name, reason: Name, at: Instant })),
});
/** Stands for the key and the endpoint that were asked, and changes with either. */
const source = lenient(Name);
const GoUsage = v.object({ rolling: Window, weekly: Window, monthly: Window, source, ...Switched.entries });
const Unavailable = v.object({ retryable: v.literal(true), retainPrevious: v.literal(true), source });

/** `apiKeyEnv` is a credential's name. The key itself never leaves the host. */
const GoSettings = v.object({
  ns: v.picklist([GO, `llm-${GO}`]),
  value: v.object({ accounts: listOf(v.object({ apiKeyEnv: Name, name: v.optional(Name) })) }),
});
const Providers = v.object({ providers: listOf(v.object({ provider: v.string() })) });

const Wallets = v.pipe(
  listOf(v.object({ currency: Currency, balance: v.pipe(v.string(), v.decimal(), v.transform(Number)) })),
  v.maxLength(4),
);
const Balance = v.nullish(
  v.object({ status: v.literal('ready'), value: Wallets, bonusWallets: v.optional(Wallets, []) }),
);

/** A protocol without probes lists the plugin's provider, which spares the page's console a failed request. */
async function hasGoPlugin(host: Host): Promise<boolean> {
  if (!(await host.capabilities.findForm('readGoUsage'))) return false;
  if (host.stream) return true;
  const { providers } = await invoke(host, 'listProviders', {}, Providers);
  return providers.some(({ provider }) => provider.includes(GO));
}

/** The plugin tells whether an earlier reading still holds. Any other failure says nothing against it. */
function stillHolds(error: unknown, earlierSource: string | undefined): boolean {
  if (!(error instanceof HostRefusal && error.code === GO_UNAVAILABLE)) return true;
  const details = v.safeParse(Unavailable, error.details);
  return details.success && details.output.source === earlierSource;
}

/** None where the host hides its settings. The account in use can still be read. */
async function goAccounts(host: Host): Promise<{ id: string; name: string }[]> {
  const namespaces = await settingsLike(host, GoSettings);
  const accounts = namespaces.flatMap(({ value }) => value.accounts).slice(0, MAX_ACCOUNTS);
  return accounts.map(({ apiKeyEnv, name }) => ({ id: apiKeyEnv, name: name || apiKeyEnv }));
}

async function readGo(host: Host, before: Quota): Promise<Omit<Quota, 'balance'>> {
  const listed = await goAccounts(host).catch(() => before.accounts);
  const nameOf = (ref: string) => listed.find(({ id }) => id === ref)?.name ?? ref;
  const quota: Omit<Quota, 'balance'> = { accounts: [] };
  const noteSwitch = ({ lastSwitch: to }: v.InferOutput<typeof Switched>) => {
    if (to) quota.fallback = { from: nameOf(to.fromRef), to: nameOf(to.toRef), reason: to.reason, at: to.at };
  };

  // The plugin keeps the account in use first, and tells of a fallback only in reading that one.
  for (const [index, { id, name }] of (listed.length > 0 ? listed : [{ id: '', name: '' }]).entries()) {
    try {
      const { lastSwitch, source, ...value }: v.InferOutput<typeof GoUsage> = await (index === 0
        ? invoke(host, 'readGoUsage', {}, GoUsage)
        : invoke(host, 'readGoAccountUsage', { ref: id }, GoUsage));
      noteSwitch({ lastSwitch });
      quota.accounts.push({ id, name, source, value, readAt: Date.now(), stale: false });
    } catch (error) {
      if (isUnavailable(error)) break;
      const details = error instanceof HostRefusal ? error.details : undefined;
      const switched = v.safeParse(Switched, details);
      if (switched.success) noteSwitch(switched.output);
      const earlier = before.accounts.find((account) => account.id === id);
      quota.accounts.push({ ...(stillHolds(error, earlier?.source) && earlier), id, name, stale: true });
    }
  }
  return quota;
}

async function readBalance(host: Host, before: Quota): Promise<Quota['balance']> {
  const { locale } = new Intl.DateTimeFormat().resolvedOptions();
  const client = { version: 'lifeline', locale, timezoneOffsetSeconds: -60 * new Date().getTimezoneOffset() };
  try {
    const balance = await invoke(host, 'readBalance', { client }, Balance);
    if (!balance) return;
    const wallets = (list: typeof balance.value, isBonus: boolean) =>
      list.map(({ currency, balance: amount }) => ({ currency, amount, isBonus }));
    const value = [...wallets(balance.value, false), ...wallets(balance.bonusWallets, true)];
    return { value, readAt: Date.now(), stale: false };
  } catch (error) {
    return isUnavailable(error) ? undefined : { ...before.balance, stale: true };
  }
}

/** Reads dsh-opencode-go's windows and the DeepSeek balance, on a host that has them. */
export function quotaReader(host: Host): () => Promise<Quota> {
  let hasGo: boolean | undefined;
  let last: Quota = { accounts: [] };
  return async () => {
    hasGo ??= await hasGoPlugin(host);
    const [go, balance] = await Promise.all([hasGo && readGo(host, last), readBalance(host, last)]);
    last = { accounts: [], ...go, balance };
    return last;
  };
}
