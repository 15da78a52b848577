import { shortcutText } from '../lib/i18n/shortcuts.ts';
import { useText } from './app.ts';

/** Keys by the name of the manifest's command. They are empty for a command that has none. */
export type ShortcutKeys = Record<string, string | undefined>;

export function Shortcuts({ keys }: { keys: ShortcutKeys }) {
  const text = useText(shortcutText);
  const commands = Object.entries(text.commands).filter(([name]) => name in keys);
  if (commands.length === 0) return null;
  return (
    <dl class="shortcuts stack">
      {commands.map(([name, label]) => (
        <div key={name} class="row" data-shortcut={name}>
          <dt class="grow muted">{label}</dt>
          <dd class="small">{keys[name] ? <kbd>{keys[name]}</kbd> : text.unset}</dd>
        </div>
      ))}
    </dl>
  );
}
