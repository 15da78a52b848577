import { useEffect } from 'preact/hooks';
import { budgetText } from '../../lib/i18n/budget.ts';
import { commonText } from '../../lib/i18n/common.ts';
import { sessionUsageText, usageText } from '../../lib/i18n/usage.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { UNKNOWN } from '../../lib/usage/format.ts';
import { TOKEN_KINDS, tokensIn } from '../../lib/usage/row.ts';
import { useText } from '../app.ts';
import { LimitationNotice } from '../limitations/LimitationNotice.tsx';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Bars } from './Bars.tsx';
import { ContextRing } from './ContextRing.tsx';
import { Figure, Omissions, RateFigures, TokenList } from './Figures.tsx';
import { useCostText, useFormats, useOpenSession } from './hooks.ts';
import { Quotas } from './Quotas.tsx';

type OpenSession = ReturnType<typeof useOpenSession>;

export function SessionUsage({ tab }: { tab: Tab }) {
  const text = { ...useText(usageText), ...useText(budgetText) };
  const session = useOpenSession(tab);
  return (
    <div class="stack usage">
      <LimitationNotice view="usage" />
      {session.problem && (
        <p class="usage-notice error" role="alert">
          {text.problems[session.problem]}
        </p>
      )}
      {session.warnings.map(({ period, level }) => (
        <p key={period} class="usage-notice">
          <strong>{text.reached(period, level)}</strong>
          <br />
          <span class="small muted">{text.doesNotStop}</span>
        </p>
      ))}
      {session.usage?.own.requests ? (
        <SessionFigures {...session} usage={session.usage} />
      ) : (
        <NoFigures {...session} isLive={tab.page.isLive.value} />
      )}
      <Quotas />
    </div>
  );
}

function NoFigures({
  feature,
  sessionId,
  usage,
  error,
  hasFailed,
  isLive,
}: OpenSession & { isLive: boolean }) {
  const text = { ...useText(usageText), ...useText(sessionUsageText), ...useText(commonText) };
  // After its usage has been deleted, nothing else would have the session read.
  useEffect(() => void (!usage && feature?.refresh()), [!usage, feature]);
  if (usage && !hasFailed) return <Empty title={text.noRequests}>{text.noRequestsHint}</Empty>;
  if (!isLive || error) return <Empty title={text.unavailable}>{error}</Empty>;
  if (!sessionId) return <Empty title={text.noSession} />;
  if (!hasFailed) return <Empty title={text.loading} />;
  return (
    <div class="stack usage-centred">
      <Empty title={text.unavailable}>{text.unreadable}</Empty>
      <Button onPress={() => feature?.readAgain()}>{text.tryAgain}</Button>
    </div>
  );
}

function SessionFigures({
  usage,
  context = {},
  feature,
  hasFailed,
  pricesDate = '',
}: OpenSession & { usage: NonNullable<OpenSession['usage']> }) {
  const text = { ...useText(usageText), ...useText(sessionUsageText) };
  const formats = useFormats();
  const costText = useCostText();
  const { own, withSubagents, turns } = usage;
  const { tokens, window, since } = context;
  const size = tokens === undefined ? undefined : formats.compact(tokens);
  const bars = turns.map((turn) => ({
    label: text.turn(turn.turn),
    detail: `${text.tokenCount(formats.compact(tokensIn(turn)))} · ${costText(turn)}`,
    layers: TOKEN_KINDS.map((kind) => turn[kind]),
  }));
  return (
    <>
      <div class="usage-head">
        <div class="row">
          <ContextRing {...context} size={44} />
          <dl>
            <dt class="muted small">{text.context}</dt>
            <dd class="usage-large numeric" data-figure="context">
              {tokens !== undefined && window ? formats.percent(tokens, window) : text.unknown}
            </dd>
            {size && (
              <dd class="muted small numeric">
                {window ? text.contextOf(size, formats.compact(window)) : text.noWindow(size)}
              </dd>
            )}
            {size && since && <dd class="muted small">{text.since[since]}</dd>}
          </dl>
        </div>
        <dl>
          <dt class="muted small">{text.estimatedCost}</dt>
          <dd class="usage-large numeric" data-figure="cost">
            {costText(own)}
          </dd>
          {withSubagents && (
            <dd class="muted small numeric" data-figure="withSubagents">
              {text.withSubagents} {costText(withSubagents, usage.unreadSubagents > 0)}
            </dd>
          )}
        </dl>
      </div>
      <TokenList totals={own} keyed />
      <dl class="usage-figures">
        <RateFigures totals={own} />
        <Figure label={text.turns} data-figure="turns">
          {formats.count(usage.turnCount)}
        </Figure>
        <Figure label={text.toolTime}>{usage.toolMs > 0 ? formats.duration(usage.toolMs) : UNKNOWN}</Figure>
      </dl>
      {bars.length > 0 && <Bars label={text.byTurn} bars={bars} />}
      <div class="stack usage-notes">
        {hasFailed && <p class="small usage-warning">{text.behind}</p>}
        {usage.unreadSubagents > 0 && (
          <p class="small usage-warning">{text.unreadSubagents(usage.unreadSubagents)}</p>
        )}
        <Omissions totals={withSubagents ?? own}>{text.setPriceHint}</Omissions>
        <p class="small muted">
          {text.estimateNote(pricesDate)} {feature?.hasCompanion.value === false && text.withoutCompanion}
        </p>
      </div>
    </>
  );
}
