import { budgetText } from '../../lib/i18n/budget.ts';
import { usageSettingsText } from '../../lib/i18n/usage-settings.ts';
import { type Budget, PERIODS } from '../../lib/usage/budget.ts';
import type { Preferences } from '../../lib/usage/preferences.ts';
import { useText } from '../app.ts';
import { CurrencyChoice, Field, PreferencesForm } from './Form.tsx';
import { useFormats } from './hooks.ts';
import { Meter } from './Meter.tsx';

export function BudgetMeters({ budgets }: { budgets: Budget[] }) {
  const text = { ...useText(usageSettingsText), ...useText(budgetText) };
  const formats = useFormats();
  if (budgets.length === 0) return null;
  return (
    <section class="card stack" data-budgets>
      {budgets.map(({ period, spent, limit, currency }) => (
        <Meter
          key={period}
          label={text.periods[period]}
          detail={text.spentOf(formats.amount(spent, currency), formats.amount(limit, currency))}
          share={spent / limit}
        />
      ))}
      {budgets.some(({ isPartial }) => isPartial) && <p class="small muted">{text.partial}</p>}
      {budgets.some(({ level }) => level > 0) && <p class="small usage-warning">{text.doesNotStop}</p>}
    </section>
  );
}

export function BudgetForm({ preferences }: { preferences: Preferences }) {
  const text = { ...useText(usageSettingsText), ...useText(budgetText) };
  return (
    <details class="card usage-fold" data-fold="budgets">
      <summary>{text.budgets}</summary>
      <div class="stack">
        <p class="small muted">
          {text.doesNotStop} {text.exchangeHint}
        </p>
        <PreferencesForm
          name="budgets"
          read={({ currency, positive }) => ({
            kind: 'budgets',
            budgets: {
              currency: currency(),
              cnyPerUsd: positive('cnyPerUsd'),
              daily: positive('daily'),
              monthly: positive('monthly'),
            },
          })}
        >
          <CurrencyChoice value={preferences.currency} />
          <Field name="cnyPerUsd" label={text.exchangeRate} value={preferences.cnyPerUsd} />
          {PERIODS.map((period) => (
            <Field key={period} name={period} label={text.periods[period]} value={preferences[period]} />
          ))}
        </PreferencesForm>
      </div>
    </details>
  );
}
