import { DEFAULT_SETTINGS, RANGES, type SettingsChange } from '../../lib/companion/settings.ts';
import type { CompanionSummary } from '../../lib/hub/inbox/companion.ts';
import { companionSettingsText } from '../../lib/i18n/companion.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { useHubQuery, useText } from '../app.ts';
import { NumberField, SwitchField } from '../ui/form/fields.tsx';
import { useLastKnown } from '../ui/form/last-known.ts';
import { FallbackList } from './FallbackList.tsx';
import { useCommand } from './hooks.ts';

/** The settings that live on one host, in its companion. */
export function CompanionForm({ companion }: { companion: CompanionSummary & { kind: 'ready' } }) {
  const text = useText(companionSettingsText);
  const { refusals } = useText(inboxText);
  const { origin, version, mayConfigure, settings } = companion;
  const send = useCommand(origin);
  const groups =
    useLastKnown(useHubQuery('inbox.models', { origin, mayOpenTab: false }, 'policy').data?.groups) ?? [];

  const save = async (input: SettingsChange) => {
    const refusal = await send({ name: 'configure', input });
    if (refusal) throw new Error(refusals[refusal.kind]);
  };
  const numberField = (name: 'timeoutSeconds' | 'retryCount' | 'turnCap' | 'intervalMs', hint: string) => (
    <NumberField
      name={name}
      label={text[name]}
      hint={hint}
      value={settings[name]}
      range={RANGES[name]}
      placeholder={DEFAULT_SETTINGS[name] ?? text.dshOwn}
      save={(value) => save({ [name]: value ?? DEFAULT_SETTINGS[name] })}
    />
  );
  return (
    <fieldset class="stack" data-companion="ready" disabled={!mayConfigure}>
      <legend class="muted small wrap">{text.title(version)}</legend>
      {!mayConfigure && <p class="inbox-notice small">{text.locked}</p>}
      <SwitchField
        name="hold"
        label={text.hold}
        hint={text.holdHint}
        value={settings.hold}
        save={(hold) => save({ hold })}
      />
      {numberField('timeoutSeconds', text.timeoutHint)}
      <SwitchField
        name="timeoutAction"
        label={text.retriesOnTimeout}
        hint={text.retriesOnTimeoutHint}
        value={settings.timeoutAction === 'retry'}
        save={(on) => save({ timeoutAction: on ? 'retry' : 'give-up' })}
      />
      {numberField('retryCount', text.retryCountHint)}
      {numberField('turnCap', text.turnCapHint)}
      {numberField('intervalMs', text.intervalHint)}
      {groups.map(({ id: provider, name }) => (
        <NumberField
          key={provider}
          name="perMinute"
          label={text.perMinute(name)}
          hint={text.perMinuteHint}
          value={settings.rateLimits.find((limit) => limit.provider === provider)?.perMinute ?? null}
          range={RANGES.perMinute}
          placeholder="∞"
          save={(perMinute) => save({ rateLimit: { provider, perMinute } })}
        />
      ))}
      <FallbackList
        stored={settings.fallbacks}
        offered={groups.flatMap(({ id, models }) =>
          models.map((model) => ({ provider: id, model: model.id })),
        )}
        save={(fallbacks) => save({ fallbacks })}
      />
    </fieldset>
  );
}
