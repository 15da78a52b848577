import { useState } from 'preact/hooks';
import { commonText } from '../../lib/i18n/common.ts';
import { popupText } from '../../lib/i18n/popup.ts';
import type { PageStatus } from '../../lib/messages/page-status.ts';
import { useApp, useHubQuery, useText } from '../app.ts';
import { LinkDot } from '../LinkDot.tsx';
import { useLimitations } from '../limitations/hooks.ts';
import { useHostName } from '../sites/host-name.ts';
import { Button } from '../ui/Button.tsx';
import type { PopupTab } from './tab.ts';

export function NotDshCard({ hint }: { hint: string }) {
  return (
    <section class="card" data-not-dsh>
      <h2>{useText(popupText).notDsh}</h2>
      <p class="muted">{hint}</p>
    </section>
  );
}

export function HostCard({ tab, status }: { tab: PopupTab; status: PageStatus | undefined }) {
  const text = useText(popupText);
  const common = useText(commonText);
  const name = useHostName()(tab.origin);
  const { data: allowed } = useHubQuery('sites.allows', { origin: tab.origin }, 'sites');
  const isLimited = !!useLimitations().get(tab.origin)?.length && status?.link === 'live';
  // With the companion or from before a withdrawal, a tab can report without the permission.
  if (allowed === false) return <EnableCard tab={tab} name={name} />;
  if (!status) return allowed ? <NotDshCard hint={text.noDshPageHint} /> : null;

  const { link, late } = status;
  return (
    <section class="card stack">
      <div class="row">
        <h2 class="grow truncate">{name}</h2>
        {!late && (
          <span class="row" role="status" data-link={link}>
            <LinkDot state={isLimited ? 'limited' : link} />
            {isLimited ? common.limited : common.link[link]}
          </span>
        )}
      </div>
      {late && (
        <>
          <p class="muted">{text.late}</p>
          <Button class="primary" data-reload onPress={tab.reload}>
            {common.reload}
          </Button>
        </>
      )}
    </section>
  );
}

function EnableCard({ tab, name }: { tab: PopupTab; name: string }) {
  const text = useText(popupText);
  const { hub } = useApp();
  const [refused, setRefused] = useState(false);
  const { data: remembered } = useHubQuery('sites.names', {}, 'sites');
  const enable = async () => {
    const isNew = remembered && !(tab.origin in remembered);
    const asked = tab.enable().catch(() => false);
    // The browser's prompt can close the popup, so this cannot wait for the answer.
    const saved = hub.call('sites.save', { origin: tab.origin });
    const granted = await asked;
    setRefused(!granted);
    await saved;
    if (!granted && isNew) await hub.call('sites.forget', { origin: tab.origin });
  };
  return (
    <section class="card stack">
      <h2 class="truncate">{name}</h2>
      <p class={refused ? 'error' : 'muted'} role="status">
        {refused ? text.refused : text.enableHint}
      </p>
      <Button class="primary" data-enable onPress={enable}>
        {text.enable}
      </Button>
    </section>
  );
}
