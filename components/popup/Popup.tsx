import type { ReadonlySignal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { commonText } from '../../lib/i18n/common.ts';
import { doctorText } from '../../lib/i18n/doctor.ts';
import { popupText } from '../../lib/i18n/popup.ts';
import { MASTER_SWITCH } from '../../lib/messages/page-channel.ts';
import { useHubQuery, useText } from '../app.ts';
import { Doctor } from '../doctor/Doctor.tsx';
import { ViewSwitches } from '../inbox/ViewSwitches.tsx';
import { Shortcuts } from '../Shortcuts.tsx';
import { useHostName } from '../sites/host-name.ts';
import { Button } from '../ui/Button.tsx';
import { Pending } from '../ui/Pending.tsx';
import { SettingSwitch } from '../ui/SettingSwitch.tsx';
import { HostCard, NotDshCard } from './HostCard.tsx';
import { RepairList } from './RepairList.tsx';
import type { PopupPlace } from './tab.ts';

export function Popup({ place }: { place: ReadonlySignal<PopupPlace | undefined> }) {
  const text = useText(popupText);
  const common = useText(commonText);
  const doctor = useText(doctorText);
  const [showsDoctor, showDoctor] = useState(false);
  const { data: settings, error } = useHubQuery('settings.get', {}, 'settings');
  const { data: dshTabs, error: tabsError } = useHubQuery('tabs.list', {}, 'tabs');
  // Asked for with the rest, so that the host's card is whole in the first paint.
  useHostName();
  if (!settings || !dshTabs || !place.value) return <Pending error={error ?? tabsError} />;

  const { tab, shortcuts, openSidePanel } = place.value;
  const status = dshTabs.find(({ tabId, origin }) => tabId === tab?.id && origin === tab.origin)?.status;
  const enabled = !settings.off.includes(MASTER_SWITCH);
  const card = tab ? <HostCard tab={tab} status={status} /> : <NotDshCard hint={text.notDshHint} />;
  return (
    <main class="stack">
      <header class="row">
        <img src="/icon.svg" width="22" height="22" alt="" />
        <h1 class="grow">{common.name}</h1>
        <SettingSwitch name={MASTER_SWITCH} settings={settings} aria-label={text.master} />
      </header>
      {!showsDoctor && (enabled ? card : <p class="card muted">{text.off}</p>)}
      <div class="row popup-actions">
        <Button title={shortcuts['side-panel']} onPress={openSidePanel}>
          {text.openSidePanel}
        </Button>
        {tab && (
          <Button data-doctor onPress={() => showDoctor(!showsDoctor)}>
            {showsDoctor ? doctor.back : doctor.run}
          </Button>
        )}
      </div>
      {showsDoctor && tab ? (
        <Doctor examine={tab.examine} />
      ) : (
        <div>
          <RepairList
            settings={settings}
            statuses={status?.late ? undefined : status?.repairs}
            disabled={!enabled}
          />
          <details class="fold" name="popup" data-fold="views">
            <summary>{text.views}</summary>
            <ViewSwitches settings={settings} disabled={!enabled} />
            <Shortcuts keys={shortcuts} />
          </details>
        </div>
      )}
    </main>
  );
}
