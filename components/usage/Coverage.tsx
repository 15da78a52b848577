import { allUsageText, usageText } from '../../lib/i18n/usage.ts';
import { HOLIDAYS_KNOWN_UNTIL } from '../../lib/usage/deepseek.ts';
import { useHubQuery, useText } from '../app.ts';
import { useHostName } from '../sites/host-name.ts';
import type { Overview } from './hooks.ts';
import { Meter } from './Meter.tsx';

/** A tab that has lost its link, or that the host refuses, counts nothing. */
function useHasTab(): (origin: string) => boolean {
  const { data: tabs } = useHubQuery('tabs.list', {}, 'tabs');
  return (origin) => tabs?.some((tab) => tab.origin === origin && tab.status.link === 'live') ?? true;
}

/** What keeps the totals from being whole right now. */
export function Gaps({ overview: { hosts, missing, missingCount, problem } }: { overview: Overview }) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const hostName = useHostName();
  const hasTab = useHasTab();
  return (
    <>
      {problem && (
        <p class="usage-notice error" role="alert">
          {text.problems[problem]}
        </p>
      )}
      {hosts.map(
        ({ origin, isUnlisted }) =>
          isUnlisted &&
          hasTab(origin) && (
            <p key={origin} class="usage-notice wrap" data-unlisted>
              {text.unlisted(hostName(origin))}
            </p>
          ),
      )}
      {hosts.map(
        ({ origin, progress }) =>
          !!progress?.left && (
            <div key={origin} class="usage-notice" data-progress>
              <Meter
                plain
                label={(hasTab(origin) ? text.reading : text.paused)(hostName(origin))}
                detail={`${progress.total - progress.left} / ${progress.total}`}
                share={1 - progress.left / progress.total}
              />
              <p class="small muted">{text.partial}</p>
            </div>
          ),
      )}
      {missingCount > 0 && (
        <details class="usage-notice" data-missing={missingCount}>
          <summary>{text.missing(missingCount)}</summary>
          <ul class="small">
            {missing.map(({ origin, sessionId, title, code }) => (
              <li key={origin + sessionId} class="wrap">
                {title ?? sessionId}{' '}
                <span class="muted">
                  · {hostName(origin)} · {code}
                </span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

export function Footnotes({ overview: { hosts, pricesDate }, today }: { overview: Overview; today: number }) {
  const text = { ...useText(usageText), ...useText(allUsageText) };
  const hostName = useHostName();
  const hasTab = useHasTab();
  const closed = hosts.filter(({ origin }) => !hasTab(origin)).map(({ origin }) => hostName(origin));
  return (
    <div class="stack usage-notes small muted wrap">
      <p>
        {text.estimateNote(pricesDate)} {today >= HOLIDAYS_KNOWN_UNTIL && text.holidays}
      </p>
      {hosts.some(({ hasCompanion }) => !hasCompanion) && <p>{text.withoutCompanion}</p>}
      {closed.length > 0 && <p>{text.noTab(closed.join(', '))}</p>}
    </div>
  );
}
