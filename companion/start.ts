import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { PROTOCOL } from '../lib/companion/names.ts';
import type { Snapshot } from '../lib/companion/protocol.ts';
import { throttled } from '../lib/util/async.ts';
import { Emitter } from '../lib/util/emitter.ts';
import manifest from '../package.json' with { type: 'json' };
import type { Core } from './core.ts';
import type { Context } from './dsh.ts';
import { watchTurnEndings } from './evidence.ts';
import { Hook } from './hooks.ts';
import { startJournal } from './journal.ts';
import { servePage } from './page/serve.ts';
import { settingsPath } from './places.ts';
import { repairSearchIndex } from './repairs/search-index.ts';
import { repairTokenCounts } from './repairs/token-counts.ts';
import { startRequests } from './requests/index.ts';
import { SettingsStore } from './settings.ts';
import { answererFor, asJson } from './wire/api.ts';
import { serveCurrent } from './wire/current.ts';
import { serveLegacy } from './wire/legacy.ts';

const PUSH_MS = 20;

export function start(ctx: Context, folder: string): void {
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  const changed = new Emitter();
  const hooks: Hook[] = [];
  const hook = (id: string) => {
    const created = new Hook(id, () => changed.emit());
    hooks.push(created);
    return created;
  };
  const settings = new SettingsStore(() => settingsPath(ctx), hook('storage'));
  const core: Core = {
    ctx,
    folder,
    settings,
    changed,
    lifetime: life.signal,
    turnEndings: watchTurnEndings(ctx),
    hook,
  };
  ctx.effect(() => () => life.abort());

  // Each wraps the model calls of the next, so the journal sees repaired counts and no time spent waiting.
  const { state: requestState, ...requestCalls } = startRequests(core);
  const journal = startJournal(core);
  repairTokenCounts(core);
  repairSearchIndex(core);
  servePage(core);

  const boot = randomUUID();
  let revision = 0;
  const endpoints = hook('endpoints');
  const snapshot = (): Snapshot =>
    asJson({
      boot,
      revision: ++revision,
      hello: {
        protocol: PROTOCOL,
        version: manifest.version,
        hooks: hooks.map(({ status }) => status),
      },
      state: { now: Date.now(), ...requestState(), settings: settings.value, journalEnd: journal.end },
    });
  const updated = new Emitter();
  changed.on(
    throttled(PUSH_MS, () => setImmediate(() => updated.emit())),
    life.signal,
  );
  const answer = answererFor({
    snapshot,
    ...requestCalls,
    configure: (change) => settings.change(change),
    journal: ({ cursor }) => journal.read(cursor),
  });
  serveCurrent(core, { snapshot, updated, answer }, endpoints);
  serveLegacy(core, { snapshot, updated, answer }, endpoints);
}
