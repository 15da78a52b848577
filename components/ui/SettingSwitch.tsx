import type { ComponentProps } from 'preact';
import type { Settings } from '../../lib/store/settings.ts';
import { useApp } from '../app.ts';
import { useWanted } from './wanted.ts';

interface Props extends Pick<ComponentProps<'input'>, 'id' | 'disabled' | 'aria-label' | 'aria-describedby'> {
  name: string;
  settings: Settings;
}

/** One of the extension's switches. It moves at once, and moves back if the change could not be saved. */
export function SettingSwitch({ name, settings, ...props }: Props) {
  const { hub } = useApp();
  const [on, setOn] = useWanted(!settings.off.includes(name), (on) =>
    hub.call('settings.switch', { name, on }),
  );
  return (
    <input
      type="checkbox"
      role="switch"
      class="switch"
      name={name}
      checked={on}
      aria-checked={on}
      onChange={() => setOn(!on).catch(() => {})}
      {...props}
    />
  );
}
