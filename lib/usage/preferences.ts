import * as v from 'valibot';
import { upTo } from '../messages/fields.ts';
import { isSameRoute } from '../requests/turn.ts';
import { Name, Route } from './row.ts';

export const CURRENCIES = ['USD', 'CNY'] as const;
export const Currency = v.picklist(CURRENCIES);
export type Currency = v.InferOutput<typeof Currency>;

export const MAX_AMOUNT = 1e9;
const MAX_RULES = 500;

const Amount = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_AMOUNT));
const Positive = v.pipe(Amount, v.gtValue(0));

/** For each million tokens. Cached tokens with no price of their own cost what input costs. */
export const ModelPrice = v.object({
  ...Route.entries,
  currency: Currency,
  input: Amount,
  output: Amount,
  cacheRead: v.optional(Amount),
  cacheWrite: v.optional(Amount),
});
export type ModelPrice = v.InferOutput<typeof ModelPrice>;

const ProviderRule = v.object({
  provider: Name,
  /** The provider whose price list applies, for a relay. */
  pricedAs: v.optional(Name),
  multiplier: Amount,
  subscription: v.optional(v.boolean()),
});

const Budgets = v.object({
  /** Of costs and budgets. */
  currency: Currency,
  cnyPerUsd: v.optional(Positive),
  daily: v.optional(Positive),
  monthly: v.optional(Positive),
});

export const Preferences = v.object({
  ...Budgets.entries,
  models: upTo(MAX_RULES, ModelPrice),
  providers: upTo(MAX_RULES, ProviderRule),
});
export type Preferences = v.InferOutput<typeof Preferences>;

export const defaultPreferences = (currency: Currency): Preferences => ({
  currency,
  models: [],
  providers: [],
});

/** One change, so that a view whose copy is behind undoes no other. With no `price` or `rule`, it is removed. */
export const PreferencesEdit = v.variant('kind', [
  v.object({ kind: v.literal('budgets'), budgets: Budgets }),
  v.object({ kind: v.literal('price'), route: Route, price: v.optional(ModelPrice) }),
  v.object({ kind: v.literal('rule'), provider: Name, rule: v.optional(ProviderRule) }),
]);
export type PreferencesEdit = v.InferOutput<typeof PreferencesEdit>;

export function editedPreferences(preferences: Preferences, edit: PreferencesEdit): Preferences {
  const { models, providers } = preferences;
  if (edit.kind === 'budgets') return { ...edit.budgets, models, providers };
  if (edit.kind === 'price') {
    const others = models.filter((price) => !isSameRoute(price, edit.route));
    return { ...preferences, models: others.concat(edit.price ?? []) };
  }
  const others = providers.filter(({ provider }) => provider !== edit.provider);
  return { ...preferences, providers: others.concat(edit.rule ?? []) };
}

/** Adds what `other` sets and `own` does not. A budget is never taken over in another currency. */
export function mergePreferences(own: Preferences, other: Preferences): Preferences {
  const budgets =
    own.daily === undefined && own.monthly === undefined && (other.daily || other.monthly) ? other : own;
  return {
    ...budgets,
    cnyPerUsd: own.cnyPerUsd ?? other.cnyPerUsd,
    models: [
      ...own.models,
      ...other.models.filter((price) => !own.models.some((known) => isSameRoute(known, price))),
    ].slice(0, MAX_RULES),
    providers: [
      ...own.providers,
      ...other.providers.filter((rule) => !own.providers.some(({ provider }) => provider === rule.provider)),
    ].slice(0, MAX_RULES),
  };
}
