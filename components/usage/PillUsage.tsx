import { budgetText } from '../../lib/i18n/budget.ts';
import { sessionUsageText, usageText } from '../../lib/i18n/usage.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { currenciesIn } from '../../lib/usage/format.ts';
import { useText } from '../app.ts';
import { ContextRing } from './ContextRing.tsx';
import { useFormats, useOpenSession } from './hooks.ts';

export function PillUsage({ tab }: { tab: Tab }) {
  const text = { ...useText(usageText), ...useText(sessionUsageText), ...useText(budgetText) };
  const formats = useFormats();
  const { usage, context, warnings } = useOpenSession(tab);
  const totals = usage?.withSubagents ?? usage?.own;
  const [worst] = warnings.toSorted((a, b) => b.level - a.level);
  return (
    <>
      {context?.tokens !== undefined && (
        <span
          class="usage-pill"
          title={`${text.context} ${context.window ? formats.percent(context.tokens, context.window) : text.unknown}`}
        >
          <ContextRing {...context} size={16} />
        </span>
      )}
      {totals && currenciesIn(totals.spent).length > 0 && (
        <span class="usage-pill numeric" title={text.estimatedCost} data-pill-cost>
          {(totals.unpriced > 0 || !!usage?.unreadSubagents) && '≥'}
          {formats.money(totals.spent)}
        </span>
      )}
      {worst && (
        <span
          class={`usage-pill budget ${worst.level === 100 ? 'error' : 'usage-warning'}`}
          title={text.reached(worst.period, worst.level)}
          data-budget={worst.level}
        >
          <svg width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
            <path
              d="M7 1.5 13 12H1zM7 5.5v3M7 10.2v.1"
              fill="none"
              stroke="currentColor"
              stroke-width="1.4"
              stroke-linecap="round"
              stroke-linejoin="round"
            />
          </svg>
          <span class="visually-hidden">{text.reached(worst.period, worst.level)}</span>
        </span>
      )}
    </>
  );
}
