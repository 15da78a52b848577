import { useEffect, useMemo, useState } from 'preact/hooks';
import type { HubProcedures } from '../../lib/hub/index.ts';
import { usageText } from '../../lib/i18n/usage.ts';
import type { OutputOf } from '../../lib/messages/rpc.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { startOfDay } from '../../lib/usage/days.ts';
import { currenciesIn, formatsFor, UNKNOWN } from '../../lib/usage/format.ts';
import type { Cost } from '../../lib/usage/tally.ts';
import { useHubQuery, useLocale, useText } from '../app.ts';

export type Overview = OutputOf<HubProcedures['usage.overview']>;
export type RangeReport = OutputOf<HubProcedures['usage.report']>;

export function useFormats() {
  const locale = useLocale();
  return useMemo(() => formatsFor(locale), [locale]);
}

/** A cost in words. Nothing unpriced, and nothing on a subscription, ever reads as an amount of zero. */
export function useCostText(): (cost: Cost, isPartial?: boolean) => string {
  const text = useText(usageText);
  const formats = useFormats();
  return ({ spent, unpriced, covered }, isPartial) => {
    if (currenciesIn(spent).length > 0)
      return unpriced > 0 || isPartial ? text.atLeast(formats.money(spent)) : formats.money(spent);
    return unpriced > 0 ? text.unpriced : covered > 0 ? text.subscription : UNKNOWN;
  };
}

/** Today's local midnight. It moves on in a view that stays open overnight. */
export function useToday(): number {
  const [today, setToday] = useState(() => startOfDay(Date.now()));
  useEffect(() => {
    const timer = setInterval(() => setToday(startOfDay(Date.now())), 10_000);
    return () => clearInterval(timer);
  }, []);
  return today;
}

/** The open session's figures. `usage` is missing while they are not known. */
export function useOpenSession(tab: Tab) {
  const feature = tab.features.value?.usage;
  const sessionId = feature?.openId.value;
  const { data, error } = useHubQuery('usage.session', { sessionId }, 'usage');
  const answer = data?.sessionId === sessionId ? data : undefined;
  const usage = answer?.usage;
  const measured = usage?.context;
  const projected = measured?.since === 'compacted' ? feature?.projectedTokens.value : undefined;
  const context = projected ? { ...measured, tokens: projected, since: 'projected' as const } : measured;
  const lastRead = feature?.lastRead.value;
  const hasFailed = !!answer?.isUnreadable || (lastRead?.sessionId === sessionId && lastRead?.ok === false);
  const today = useToday();
  const warnings = data?.warnings.filter(({ to }) => to > today) ?? [];
  const { problem, pricesDate } = data ?? {};
  return { problem, pricesDate, feature, sessionId, usage, context, warnings, hasFailed, error };
}
