import { useState } from 'preact/hooks';
import { allUsageText, usageText } from '../../lib/i18n/usage.ts';
import type { Range } from '../../lib/usage/days.ts';
import { UNKNOWN } from '../../lib/usage/format.ts';
import type { Currency } from '../../lib/usage/preferences.ts';
import { type Route, tokensIn } from '../../lib/usage/row.ts';
import { lacksTokens } from '../../lib/usage/tally.ts';
import { useHubQuery, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Breakdown, type Grouping, usePartName } from './Breakdown.tsx';
import { Figure, Omissions, RateFigures, TokenList } from './Figures.tsx';
import { type RangeReport, useCostText, useFormats } from './hooks.ts';
import { PartList } from './PartList.tsx';

interface Props {
  range: Range;
  currency: Currency;
  onSetPrice(route: Route): void;
}

export function RangeUsage({ range, currency, onSetPrice }: Props) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const [grouping, group] = useState<Grouping>('model');
  const { data: report, error } = useHubQuery(
    'usage.report',
    { ...range, by: grouping === 'day' ? 'model' : grouping },
    'usage',
  );
  if (!report) return <Empty title={error ? text.unavailable : text.loading}>{error}</Empty>;
  if (report.totals.requests === 0) return <Empty title={text.emptyRange} />;
  return (
    <>
      <Summary report={report} onSetPrice={onSetPrice} />
      <Breakdown report={report} currency={currency} grouping={grouping} onGroup={group} />
      <Costliest report={report} />
      <Reliability report={report} />
    </>
  );
}

function Summary({
  report: { totals, routes },
  onSetPrice,
}: { report: RangeReport } & Pick<Props, 'onSetPrice'>) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const formats = useFormats();
  const costText = useCostText();
  const unpriced = routes.find((route) => route.unpriced > 0);
  return (
    <section class="card stack usage" data-summary>
      <div class="usage-head">
        <dl>
          <dt class="muted small">{text.estimatedCost}</dt>
          <dd class="usage-large numeric" data-figure="cost">
            {costText(totals)}
          </dd>
        </dl>
        <dl>
          <dt class="muted small">{text.tokens}</dt>
          <dd class="usage-large numeric truncate">
            {lacksTokens(totals) ? UNKNOWN : formats.compact(tokensIn(totals))}
          </dd>
        </dl>
      </div>
      <TokenList totals={totals} />
      <dl class="usage-figures">
        <RateFigures totals={totals} />
        <Figure label={text.saved}>{formats.money(totals.saved)}</Figure>
        <Figure label={text.wasted}>{formats.money(totals.wasted)}</Figure>
      </dl>
      <div class="stack usage-notes">
        <Omissions totals={totals}>
          {unpriced && (
            <Button
              data-set-price
              onPress={() => onSetPrice({ provider: unpriced.provider, model: unpriced.model })}
            >
              {text.setPrice}
            </Button>
          )}
        </Omissions>
      </div>
    </section>
  );
}

function Costliest({ report }: { report: RangeReport }) {
  return (
    <section class="card stack">
      <h2>{useText(allUsageText).costliest}</h2>
      <PartList parts={report.sessions} nameOf={usePartName(report, 'sessionId')} />
    </section>
  );
}

function Reliability({ report }: { report: RangeReport }) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const formats = useFormats();
  return (
    <section class="card stack">
      <h2>{text.byModel}</h2>
      <table class="usage-table">
        <thead class="small muted">
          <tr>
            {[text.splits.model, text.failureRate, text.firstToken, text.speed].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody class="numeric">
          {report.routes.map((route) => (
            <tr key={`${route.provider}/${route.model}`}>
              <th scope="row" class="wrap">
                {route.model || text.unnamed}
                <p class="small muted">{route.provider}</p>
              </th>
              <td>{formats.percent(route.failed, route.requests)}</td>
              <td>{formats.duration(route.firstTokenMs / route.firstTokenCount)}</td>
              <td>{formats.speed(route.decodeTokens, route.decodeMs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
