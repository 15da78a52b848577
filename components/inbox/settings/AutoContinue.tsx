import { inboxText } from '../../../lib/i18n/inbox.ts';
import { requestSettingsText } from '../../../lib/i18n/request-settings.ts';
import { AUTO_DEFAULTS, AUTO_RANGES } from '../../../lib/requests/auto-continue.ts';
import { useApp, useHubQuery, useText } from '../../app.ts';
import { NumberField, SwitchField } from '../../ui/form/fields.tsx';
import { useLastKnown } from '../../ui/form/last-known.ts';
import { Pending } from '../../ui/Pending.tsx';

export function AutoContinue() {
  const { hub } = useApp();
  const text = useText(requestSettingsText);
  const { overBudget } = useText(inboxText);
  const { data, error } = useHubQuery('policy.auto', {}, 'policy');
  const auto = useLastKnown(data);
  if (!auto) return <Pending error={error} />;

  const numberField = (name: keyof typeof AUTO_RANGES, label: string, hint?: string) => (
    <NumberField
      name={name}
      label={label}
      hint={hint}
      value={auto[name] ?? null}
      range={AUTO_RANGES[name]}
      placeholder={AUTO_DEFAULTS[name]}
      save={(value) => hub.call('policy.setAuto', { [name]: value })}
    />
  );
  return (
    <>
      <h2>{text.auto}</h2>
      <div class="card stack">
        <SwitchField
          name="auto-continue"
          label={text.autoOn}
          hint={text.autoHint}
          value={!!auto.on}
          save={(on) => hub.call('policy.setAuto', { on })}
        />
        {auto.overBudget && <p class="inbox-notice small">{overBudget}</p>}
        {numberField('cap', text.cap)}
        {numberField('firstWaitSeconds', text.firstWait, text.firstWaitHint)}
      </div>
    </>
  );
}
