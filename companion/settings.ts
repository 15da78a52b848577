import {
  type CompanionSettings,
  restoreSettings,
  type SettingsChange,
  withChange,
} from '../lib/companion/settings.ts';
import { Emitter } from '../lib/util/emitter.ts';
import { readIfThere, replaceFile } from './files.ts';
import type { Hook } from './hooks.ts';

/** Writes nothing until the user changes a setting, since the file outlasts the package. */
export class SettingsStore {
  readonly changed = new Emitter();
  readonly #path: () => string;
  readonly #hook: Hook;
  #value: CompanionSettings;

  constructor(path: () => string, hook: Hook) {
    this.#path = path;
    this.#hook = hook;
    hook.set('active');
    this.#value = restoreSettings(hook.attempt(() => JSON.parse(readIfThere(path()) ?? '{}')));
  }

  get value(): CompanionSettings {
    return this.#value;
  }

  /** Throws, and changes nothing, if it cannot be saved. */
  change(change: SettingsChange): CompanionSettings {
    const next = withChange(this.#value, change);
    replaceFile(this.#path(), `${JSON.stringify(next, null, 2)}\n`);
    this.#value = next;
    this.#hook.set('active');
    this.#hook.steppedIn();
    this.changed.emit();
    return next;
  }
}
