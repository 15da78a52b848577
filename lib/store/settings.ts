import * as v from 'valibot';
import { Id } from '../messages/fields.ts';

/** Stored as it is. Each field has a default, so what an earlier release saved opens unchanged. */
export const Settings = v.object({
  /** The names of the switches that are off: the master switch, repairs and parts of the UI. */
  off: v.fallback(v.array(Id), () => []),
});

export type Settings = v.InferOutput<typeof Settings>;

export function readSettings(stored: unknown): Settings {
  return v.parse(Settings, typeof stored === 'object' && stored !== null ? stored : {});
}

/** The parts of the UI that can be switched off, by their names in `settings.off`. */
export const VIEW_SWITCHES = ['pill', 'requests-panel', 'usage-panel', 'auto-open', 'notifications'] as const;
export type ViewSwitch = (typeof VIEW_SWITCHES)[number];

export const isOn = (settings: Settings | undefined, name: ViewSwitch) =>
  settings?.off.includes(name) === false;
