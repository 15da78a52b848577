import { useState } from 'preact/hooks';
import { allUsageText, usageText } from '../../lib/i18n/usage.ts';
import { dateOf, startOfDay } from '../../lib/usage/days.ts';
import type { Route } from '../../lib/usage/row.ts';
import { useHubQuery, useText } from '../app.ts';
import { LimitationNotice } from '../limitations/LimitationNotice.tsx';
import { Empty } from '../ui/Empty.tsx';
import { BudgetForm, BudgetMeters } from './Budgets.tsx';
import { Footnotes, Gaps } from './Coverage.tsx';
import { DataTools } from './DataTools.tsx';
import { HeatMap } from './HeatMap.tsx';
import { useToday } from './hooks.ts';
import { Prices } from './Prices.tsx';
import { Quotas } from './Quotas.tsx';
import { type RangeChoice, RangePicker, rangeOf } from './RangePicker.tsx';
import { RangeUsage } from './RangeUsage.tsx';

export function AllUsage() {
  const today = useToday();
  // A new day has new budgets and ranges, so everything is asked for again.
  return <UsageAsOf key={today} today={today} />;
}

function UsageAsOf({ today }: { today: number }) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const { data: overview, error } = useHubQuery('usage.overview', {}, 'usage');
  const [choice, choose] = useState<RangeChoice>({
    preset: 'thirty',
    from: dateOf(startOfDay(today, -89)),
    to: dateOf(today),
  });
  const [toPrice, setToPrice] = useState<Route>();
  if (!overview) return <Empty title={error ? text.unavailable : text.loading}>{error}</Empty>;
  const range = rangeOf(choice, today);
  const hasRows = overview.hosts.some(({ rows }) => rows > 0);
  return (
    <div class="stack usage usage-all">
      <LimitationNotice view="usage" />
      <Gaps overview={overview} />
      <BudgetMeters budgets={overview.budgets} />
      {hasRows ? (
        <>
          <RangePicker choice={choice} onChange={choose} />
          {range ? (
            <RangeUsage range={range} currency={overview.preferences.currency} onSetPrice={setToPrice} />
          ) : (
            <Empty title={text.pickDates} />
          )}
          <HeatMap today={today} />
        </>
      ) : (
        <Empty title={text.empty}>{text.emptyHint}</Empty>
      )}
      <Quotas />
      <BudgetForm preferences={overview.preferences} />
      <Prices overview={overview} wanted={toPrice} />
      <DataTools hosts={overview.hosts} />
      {hasRows && <Footnotes overview={overview} today={today} />}
    </div>
  );
}
