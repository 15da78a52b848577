import type { ComponentChildren } from 'preact';
import { usageText } from '../../lib/i18n/usage.ts';
import { currenciesIn, UNKNOWN } from '../../lib/usage/format.ts';
import { promptOf, TOKEN_KINDS } from '../../lib/usage/row.ts';
import { lacksTokens, type Totals } from '../../lib/usage/tally.ts';
import { useText } from '../app.ts';
import { useFormats } from './hooks.ts';

export function Figure({
  label,
  children,
  ...data
}: {
  label: string;
  children: ComponentChildren;
  'data-figure'?: string;
}) {
  return (
    <div>
      <dt class="muted small">{label}</dt>
      <dd class="numeric" {...data}>
        {children}
      </dd>
    </div>
  );
}

/** The token kinds, each beside its colour in the chart of turns. */
export function TokenList({ totals, keyed }: { totals: Totals; keyed?: boolean }) {
  const text = useText(usageText);
  const formats = useFormats();
  return (
    <dl class="usage-list">
      {TOKEN_KINDS.map((kind, layer) => (
        <div key={kind} class="row">
          <dt class="grow row muted">
            {keyed && <i class="usage-key" data-layer={layer} />}
            {text.kinds[kind]}
          </dt>
          <dd class="numeric" data-tokens={kind} data-value={totals[kind]}>
            {lacksTokens(totals) ? UNKNOWN : formats.count(totals[kind])}
          </dd>
        </div>
      ))}
      <div class="row">
        <dt class="grow row muted">
          {keyed && <i class="usage-key" />}
          {text.reasoning}
        </dt>
        <dd class="numeric">{totals.reasoningCount > 0 ? formats.count(totals.reasoning) : UNKNOWN}</dd>
      </div>
    </dl>
  );
}

/** Each is a ratio of sums, never an average of ratios. */
export function RateFigures({ totals }: { totals: Totals }) {
  const text = useText(usageText);
  const formats = useFormats();
  return (
    <>
      <Figure label={text.cacheHit} data-figure="cacheHit">
        {formats.percent(totals.cacheRead, promptOf(totals))}
      </Figure>
      <Figure label={text.speed}>{formats.speed(totals.decodeTokens, totals.decodeMs)}</Figure>
      <Figure label={text.firstToken}>
        {formats.duration(totals.firstTokenMs / totals.firstTokenCount)}
      </Figure>
      <Figure label={text.requests} data-figure="requests">
        {formats.count(totals.requests)}
      </Figure>
    </>
  );
}

/** What a total leaves out. `children` is the way to set a missing price. */
export function Omissions({ totals, children }: { totals: Totals; children: ComponentChildren }) {
  const text = useText(usageText);
  const formats = useFormats();
  const value = currenciesIn(totals.coveredValue).length > 0 ? formats.money(totals.coveredValue) : undefined;
  return (
    <>
      {totals.unpriced > 0 && (
        <p class="small usage-warning" data-unpriced={totals.unpriced}>
          {text.unpricedNote(totals.unpriced)} {children}
        </p>
      )}
      {totals.covered > 0 && <p class="small muted">{text.coveredNote(totals.covered, value)}</p>}
      {totals.unreported > 0 && <p class="small muted">{text.unreportedNote(totals.unreported)}</p>}
    </>
  );
}
