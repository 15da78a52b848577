import { useEffect, useState } from 'preact/hooks';
import { DEFAULT_URL, findDsh, type Sighting, START_COMMAND } from '../../lib/dsh/find.ts';
import { welcomeText } from '../../lib/i18n/welcome.ts';
import { useHubQuery, useText } from '../app.ts';
import { type ShortcutKeys, Shortcuts } from '../Shortcuts.tsx';

const LOOK_MS = 2000;

export function Welcome({ shortcuts }: { shortcuts: ShortcutKeys }) {
  const text = useText(welcomeText);
  return (
    <main class="stack">
      <header class="stack">
        <img src="/icon.svg" width="48" height="48" alt="" />
        <h1>{text.title}</h1>
        <p class="muted">{text.lead}</p>
      </header>
      <section class="card stack" role="status">
        <Search />
      </section>
      <ul class="stack">
        {text.promises.map(([promise, detail]) => (
          <li key={promise}>
            <h2>{promise}</h2>
            <p class="muted">{detail}</p>
          </li>
        ))}
      </ul>
      <Shortcuts keys={shortcuts} />
      <p class="muted small">{text.privacy}</p>
    </main>
  );
}

function Search() {
  const text = useText(welcomeText);
  const openTab = useHubQuery('tabs.list', {}, 'tabs').data?.[0];
  const atDefault = useFinding();
  const url = openTab?.origin ?? (atDefault && atDefault !== 'absent' ? DEFAULT_URL.href : undefined);
  if (url) {
    return (
      <>
        <h2 class="row" data-found>
          <span class="dot ok" />
          {text.running(new URL(url).host)}
        </h2>
        {openTab?.status.late && <p class="muted">{text.needsReload}</p>}
        {!openTab && atDefault === 'needs-login' && <p class="muted">{text.needsLogin}</p>}
        <a class="button primary" href={url}>
          {text.open}
        </a>
      </>
    );
  }
  if (!atDefault) return <p class="muted">{text.looking}</p>;
  return (
    <>
      <h2 class="row" data-absent>
        <span class="dot" />
        {text.absent}
      </h2>
      <p class="muted">{text.start}</p>
      <pre>{START_COMMAND}</pre>
      <p class="muted small">{text.elsewhere}</p>
    </>
  );
}

/** Asks the default address while the page is on screen, until dsh answers. */
function useFinding(): Sighting['dsh'] | undefined {
  const [finding, setFinding] = useState<Sighting['dsh']>();
  const isFound = finding !== undefined && finding !== 'absent';
  useEffect(() => {
    if (isFound) return;
    const look = () => document.hidden || findDsh(DEFAULT_URL).then(({ dsh }) => setFinding(dsh));
    const timer = setInterval(look, LOOK_MS);
    look();
    return () => clearInterval(timer);
  }, [isFound]);
  return finding;
}
