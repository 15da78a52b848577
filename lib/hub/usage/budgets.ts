import { budgetAlert } from '../../i18n/budget.ts';
import { isOn } from '../../store/settings.ts';
import { type Budget, PERIODS, rangeOfPeriod, standingOf } from '../../usage/budget.ts';
import type { Preferences } from '../../usage/preferences.ts';
import { pricerFor } from '../../usage/prices.ts';
import { totalsIn } from '../../usage/report.ts';
import { serialized } from '../../util/async.ts';
import type { HubContext } from '../context.ts';
import type { Store } from './store.ts';

type Warned = Pick<Budget, 'from' | 'limit' | 'currency' | 'level'>;

export function createBudgets(
  { platform, settings }: HubContext,
  store: Store,
  readPreferences: () => Promise<Preferences>,
) {
  async function list(): Promise<Budget[]> {
    const preferences = await readPreferences();
    const budgets: Budget[] = [];
    for (const period of PERIODS) {
      const limit = preferences[period];
      if (limit === undefined) continue;
      const range = rangeOfPeriod(period, Date.now());
      const totals = totalsIn(await store.rollupsIn(range), range, pricerFor(preferences));
      budgets.push({ period, ...range, ...standingOf(limit, preferences.currency, totals) });
    }
    return budgets;
  }

  /** Tells of each mark once for each day or month and limit. Returns whether it had anything to tell. */
  const warn = serialized(async () => {
    let isNews = false;
    for (const budget of await list()) {
      const { period, from, limit, currency, level } = budget;
      const key = `usage.warned.${period}`;
      const last = (await platform.durable.get(key)) as Warned | undefined;
      const isSame = last?.from === from && last.limit === limit && last.currency === currency;
      if (level <= (isSame ? last.level : 0)) continue;
      await platform.durable.set(key, { from, limit, currency, level } satisfies Warned);
      isNews = true;
      if (isOn(await settings.read(), 'notifications'))
        platform.notify(`budget:${period}`, budgetAlert(budget));
    }
    return isNews;
  });

  return { list, warn };
}
