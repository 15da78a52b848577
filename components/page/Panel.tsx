import { commonText } from '../../lib/i18n/common.ts';
import { isOn } from '../../lib/store/settings.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { useText } from '../app.ts';
import { PageDoctor } from '../doctor/PageDoctor.tsx';
import { Inbox } from '../inbox/Inbox.tsx';
import { CloseButton } from '../ui/CloseButton.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { SessionUsage } from '../usage/SessionUsage.tsx';
import { usePanelKeys } from './panel-keys.ts';
import type { PanelState } from './state.ts';

export function Panel({ tab, panel }: { tab: Tab; panel: PanelState }) {
  const text = useText(commonText);
  const { dialog, close, onKeyDown } = usePanelKeys(tab, panel);
  if (!panel.isOpen.value) return null;

  const settings = tab.settings.value;
  const tabs = [
    isOn(settings, 'requests-panel') && { id: 'requests', label: text.requests, view: <Inbox /> },
    isOn(settings, 'usage-panel') && { id: 'usage', label: text.usage, view: <SessionUsage tab={tab} /> },
    { id: 'doctor', label: text.doctor, view: <PageDoctor tab={tab} /> },
  ].filter((entry) => entry !== false);
  return (
    <div ref={dialog} class="panel" role="dialog" aria-label={text.name} onKeyDown={onKeyDown}>
      <Tabs tabs={tabs} selected={panel.selected.value} onSelect={(id) => (panel.selected.value = id)}>
        <CloseButton onPress={close} />
      </Tabs>
    </div>
  );
}
