import { isSettingsChange } from '../../dsh/requests/settings.ts';
import { throttled } from '../../util/async.ts';
import { reportCompanion } from '../companion/reporter.ts';
import type { HostConnection } from '../connection.ts';
import { Archive } from './archive.ts';
import { catchUp } from './catch-up.ts';
import { listen } from './listen.ts';
import { reportTurns } from './reporter.ts';
import { Turns } from './turns.ts';

const SETTINGS_NEWS_MS = 250;

/** Watches every session of this tab's host, for the inbox. */
export function startRequests(connection: HostConnection): { turns: Turns; archive: Archive } {
  const { host, hub, signal } = connection;
  const turns = new Turns(connection);
  const archive = new Archive(connection);
  reportTurns(connection, turns, archive);
  listen(connection, turns);
  catchUp(connection, turns, archive);
  reportCompanion(connection, turns);

  const settingsChanged = throttled(
    SETTINGS_NEWS_MS,
    () => void hub.call('policy.changed', {}).catch(() => {}),
  );
  host.notices.on((notice) => isSettingsChange(notice) && settingsChanged(), signal);
  return { turns, archive };
}
