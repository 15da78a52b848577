import { useState } from 'preact/hooks';
import { isLoopback } from '../../lib/browser/matches.ts';
import { MAX_SITE_NAME_LENGTH, type Site } from '../../lib/hub/sites.ts';
import { sitesText } from '../../lib/i18n/sites.ts';
import { messageOf } from '../../lib/util/async.ts';
import { useApp, useHubQuery, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Pending } from '../ui/Pending.tsx';

export function Sites() {
  const text = useText(sitesText);
  // Open tabs are hosts too, so the list follows both topics.
  const { data: tabs } = useHubQuery('tabs.list', {}, 'tabs');
  const open = [...new Set(tabs?.map(({ origin }) => origin))];
  const { data: sites, error } = useHubQuery('sites.list', { open }, 'sites');
  if (!sites) return <Pending error={error} />;
  if (sites.length === 0) return <Empty title={text.none}>{text.howToAdd}</Empty>;
  return (
    <div class="stack">
      <ul class="stack">
        {sites.map((site) => (
          <SiteCard key={site.origin} site={site} />
        ))}
      </ul>
      <p class="muted small">{text.howToAdd}</p>
    </div>
  );
}

function SiteCard({ site: { origin, name, allowed } }: { site: Site }) {
  const text = useText(sitesText);
  const { hub } = useApp();
  const [error, setError] = useState<string>();
  const attempt = (call: Promise<unknown>) =>
    call.then(
      () => setError(undefined),
      (error) => setError(messageOf(error)),
    );
  const state = !allowed ? 'withdrawn' : isLoopback(origin) ? 'loopback' : 'enabled';
  return (
    <li class="card stack" data-site={origin} data-state={state}>
      <h2 class="wrap">{origin}</h2>
      <p class="row muted small">
        <span class={`dot ${allowed ? 'ok' : 'warn'}`} />
        {text.states[state]}
      </p>
      <div class="row">
        <input
          class="inbox-input grow"
          aria-label={text.nameOf(origin)}
          placeholder={text.name}
          maxLength={MAX_SITE_NAME_LENGTH}
          defaultValue={name}
          onChange={({ currentTarget }) =>
            attempt(hub.call('sites.save', { origin, name: currentTarget.value }))
          }
        />
        {!isLoopback(origin) && (
          <Button data-remove onPress={() => attempt(hub.call('sites.remove', { origin }))}>
            {text.remove}
          </Button>
        )}
      </div>
      {error && (
        <p class="error small wrap" role="alert">
          {error}
        </p>
      )}
    </li>
  );
}
