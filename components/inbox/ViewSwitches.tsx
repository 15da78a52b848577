import { requestSettingsText } from '../../lib/i18n/request-settings.ts';
import type { Settings } from '../../lib/store/settings.ts';
import { VIEW_SWITCHES } from '../../lib/store/settings.ts';
import { useText } from '../app.ts';
import { SettingSwitch } from '../ui/SettingSwitch.tsx';

export function ViewSwitches({ settings, disabled }: { settings: Settings; disabled: boolean }) {
  const { switches } = useText(requestSettingsText);
  return (
    <ul class="switch-list">
      {VIEW_SWITCHES.map((name) => (
        <li key={name} class="row">
          <label class="grow" for={`switch-${name}`}>
            {switches[name]}
          </label>
          <SettingSwitch id={`switch-${name}`} name={name} settings={settings} disabled={disabled} />
        </li>
      ))}
    </ul>
  );
}
