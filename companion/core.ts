import type { Emitter } from '../lib/util/emitter.ts';
import type { Context } from './dsh.ts';
import type { TurnEndings } from './evidence.ts';
import type { Hook } from './hooks.ts';
import type { SettingsStore } from './settings.ts';

/** What each part of the companion is given. */
export interface Core {
  ctx: Context;
  /** The folder that the package is installed in. */
  folder: string;
  settings: SettingsStore;
  /** Something that a snapshot shows has changed. */
  changed: Emitter;
  /** Aborts when the plugin is unloaded. */
  lifetime: AbortSignal;
  turnEndings: TurnEndings;
  hook(id: string): Hook;
}
