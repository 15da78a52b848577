import { useRef, useState } from 'preact/hooks';
import { usageText } from '../../lib/i18n/usage.ts';
import { usageSettingsText } from '../../lib/i18n/usage-settings.ts';
import { dateOf } from '../../lib/usage/days.ts';
import { PAST_SESSIONS_SWITCH } from '../../lib/usage/reading.ts';
import { messageOf } from '../../lib/util/async.ts';
import { useApp, useHubQuery, useText } from '../app.ts';
import { useHostName } from '../sites/host-name.ts';
import { Button } from '../ui/Button.tsx';
import { SettingSwitch } from '../ui/SettingSwitch.tsx';
import type { Overview } from './hooks.ts';
import { exportBackup, exportCsv, importBackup } from './transfer.ts';

const KEEP_DOWNLOAD_MS = 60_000;

function download(file: Blob, extension: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), {
    href,
    download: `dsh-usage-${dateOf(Date.now())}.${extension}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

export function DataTools({ hosts }: Pick<Overview, 'hosts'>) {
  const { hub } = useApp();
  const text = { ...useText(usageText), ...useText(usageSettingsText) };
  const hostName = useHostName();
  const { data: settings } = useHubQuery('settings.get', {}, 'settings');
  const picker = useRef<HTMLInputElement>(null);
  const [status, setStatus] = useState<{ isBusy?: boolean; message?: string; error?: string }>({});
  const [doomed, setDoomed] = useState<{ origin?: string }>();

  const run = async (task: () => Promise<unknown>) => {
    if (status.isBusy) return;
    setStatus({ isBusy: true, message: text.working });
    setStatus(
      await task().then(
        (message) => (typeof message === 'string' ? { message } : {}),
        (error) => ({ error: messageOf(error) }),
      ),
    );
  };
  const restore = async (file: File) => {
    const result = await importBackup(hub, file);
    if ('problem' in result) throw new Error(`${text.importProblems[result.problem]} ${result.at ?? ''}`);
    return text.imported(result.added, result.known);
  };
  const onPicked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0];
    if (file) run(() => restore(file)).then(() => (input.value = ''));
  };
  const confirmed = () => {
    setDoomed(undefined);
    run(() => hub.call('usage.delete', { origin: doomed?.origin }));
  };

  return (
    <section class="card stack">
      <h2>{text.data}</h2>
      {settings && (
        <div class="row">
          <label class="grow" for={PAST_SESSIONS_SWITCH}>
            {text.pastSessions}
          </label>
          <SettingSwitch id={PAST_SESSIONS_SWITCH} name={PAST_SESSIONS_SWITCH} settings={settings} />
        </div>
      )}
      <div class="row wraps">
        <Button data-export="csv" onPress={() => run(async () => download(await exportCsv(hub), 'csv'))}>
          {text.exportCsv}
        </Button>
        <Button
          data-export="backup"
          onPress={() => run(async () => download(await exportBackup(hub), 'json'))}
        >
          {text.backUp}
        </Button>
        <Button onPress={() => picker.current?.click()}>{text.restore}</Button>
        <input ref={picker} type="file" accept=".json,application/json" hidden onChange={onPicked} />
      </div>
      <p role="status" class={`usage-status wrap ${status.error ? 'error' : 'muted'}`}>
        {status.error ?? status.message}
      </p>
      <ul class="usage-parts">
        {hosts.map(({ origin, rows }) => (
          <li key={origin} class="row">
            <div class="grow">
              <p class="truncate">{hostName(origin)}</p>
              <p class="small muted numeric">{text.requestCount(rows)}</p>
            </div>
            <Button
              class="quiet"
              data-delete={origin}
              aria-label={text.deleteOf(hostName(origin))}
              onPress={() => setDoomed({ origin })}
            >
              {text.delete}
            </Button>
          </li>
        ))}
      </ul>
      {doomed ? (
        <div class="usage-notice stack" role="alert">
          <p class="wrap">{text.confirm(doomed.origin ? hostName(doomed.origin) : text.allHosts)}</p>
          <div class="row">
            <Button class="primary" data-confirm onPress={confirmed}>
              {text.delete}
            </Button>
            <Button onPress={() => setDoomed(undefined)}>{text.cancel}</Button>
          </div>
        </div>
      ) : (
        hosts.length > 1 && (
          <div>
            <Button data-delete="all" onPress={() => setDoomed({})}>
              {text.deleteAll}
            </Button>
          </div>
        )
      )}
    </section>
  );
}
