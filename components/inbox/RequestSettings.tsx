import { requestSettingsText } from '../../lib/i18n/request-settings.ts';
import { useText } from '../app.ts';
import { CompanionForm } from '../companion/CompanionForm.tsx';
import { CompanionHint } from '../companion/CompanionHint.tsx';
import { useCompanions } from '../companion/hooks.ts';
import { LimitationNotice } from '../limitations/LimitationNotice.tsx';
import { useHostName } from '../sites/host-name.ts';
import { useHosts } from './hooks.ts';
import { AutoContinue } from './settings/AutoContinue.tsx';
import { HostRetries } from './settings/HostRetries.tsx';

export function RequestSettings() {
  const text = useText(requestSettingsText);
  const { data: hosts } = useHosts();
  const companions = useCompanions();
  const hostName = useHostName();
  return (
    <div class="stack request-settings">
      <AutoContinue />
      <div>
        <h2>{text.retries}</h2>
        <p class="muted small">{hosts?.length === 0 ? text.noHosts : text.retriesHint}</p>
      </div>
      {hosts?.map(({ origin }) => {
        const companion = companions?.find((each) => each.origin === origin);
        return (
          <section key={origin} class="card stack" data-host={origin}>
            <h3 class="truncate">{hostName(origin)}</h3>
            <LimitationNotice view="settings" origin={origin} />
            {companion?.kind === 'ready' && <CompanionForm companion={companion} />}
            <HostRetries origin={origin} showsCounts={companion?.kind !== 'ready'} />
            <CompanionHint companion={companion} />
          </section>
        );
      })}
    </div>
  );
}
