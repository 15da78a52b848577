import type { ProviderPolicy } from '../../../lib/dsh/requests/providers.ts';
import {
  LONG_WAIT_MS,
  type PolicyEdit,
  type PolicyField,
  RETRY_COUNT,
} from '../../../lib/dsh/requests/retry-policy.ts';
import { commonText } from '../../../lib/i18n/common.ts';
import { requestSettingsText } from '../../../lib/i18n/request-settings.ts';
import { useApp, useHubQuery, useText } from '../../app.ts';
import { useAction } from '../../ui/action.ts';
import { Button } from '../../ui/Button.tsx';
import { NumberField, SwitchField } from '../../ui/form/fields.tsx';
import { useLastKnown } from '../../ui/form/last-known.ts';
import { RefusalNote } from '../../ui/RefusalNote.tsx';

interface Props {
  origin: string;
  /** Where there is a companion, its one count takes the place of these. */
  showsCounts: boolean;
}

/** The retry policy of each provider on one host. */
export function HostRetries({ origin, showsCounts }: Props) {
  const text = useText(requestSettingsText);
  const { loading } = useText(commonText);
  const { data, error } = useHubQuery('policy.providers', { origin }, 'policy');
  const providers = useLastKnown(typeof data === 'string' ? undefined : data);

  const note =
    typeof data === 'string' ? text[data] : providers ? !providers.length && text.noProviders : loading;
  return (
    <>
      {(error || note) && <p class={error ? 'error wrap' : 'muted'}>{error ?? note}</p>}
      {providers?.map((policy) => (
        <ProviderRetries key={policy.id} origin={origin} policy={policy} showsCount={showsCounts} />
      ))}
    </>
  );
}

function ProviderRetries({
  origin,
  policy,
  showsCount,
}: {
  showsCount: boolean;
  origin: string;
  policy: ProviderPolicy & { undo: PolicyEdit[] };
}) {
  const { hub } = useApp();
  const text = useText(requestSettingsText);
  const [run, refusal] = useAction();
  const write = (edit: PolicyEdit) => hub.call('policy.edit', { origin, provider: policy.id, edit });

  const restore = (field: PolicyField) => {
    const undo = policy.undo.find((edit) => edit.field === field);
    return (
      undo && (
        <Button class="quiet small" data-restore={field} onPress={() => run(write(undo))}>
          {text.restore}
        </Button>
      )
    );
  };
  const optIn = (name: 'cutStreams' | 'longWaits', hint: string) => {
    const { on, turnOn, turnOff } = policy[name];
    return (
      <SwitchField
        name={name}
        label={text[name]}
        hint={hint}
        value={on}
        save={(wanted) => write(wanted ? turnOn : turnOff)}
      >
        {restore(turnOn.field)}
      </SwitchField>
    );
  };
  return (
    <fieldset class="stack" data-provider={policy.id}>
      <legend class="muted small wrap">{policy.name}</legend>
      {policy.fault && <p class="inbox-notice small wrap">{text.fault(policy.fault)}</p>}
      {policy.isEndless && <p class="inbox-notice small">{text.endless}</p>}
      {showsCount && (
        <NumberField
          name="maxRetries"
          label={text.count}
          hint={text.countHint(policy.defaultCount)}
          value={policy.own.maxRetries}
          range={RETRY_COUNT}
          placeholder={policy.defaultCount}
          save={(value) => write({ field: 'maxRetries', value })}
        >
          {restore('maxRetries')}
        </NumberField>
      )}
      {optIn('cutStreams', text.cutStreamsHint)}
      {optIn('longWaits', text.longWaitsHint(LONG_WAIT_MS / 60_000))}
      <RefusalNote refusal={refusal} />
    </fieldset>
  );
}
