import { useContext } from 'preact/hooks';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { type HostWatch, isWatched } from '../../lib/requests/watch.ts';
import { useApp, useLocale, useText } from '../app.ts';
import { useLimitations } from '../limitations/hooks.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { useTimeFormat } from '../ui/time.ts';
import { InboxContext } from './context.ts';

/** Without any of these, a host's failures can go unseen. */
const WATCH_OPERATIONS = ['listSessions', 'readHistory', 'watchSessionStatus'];

interface Props {
  hosts: HostWatch[];
  now: number;
}

/** Each host whose failures could be missing. */
export function HostNotices({ hosts, now }: Props) {
  const { hostName } = useContext(InboxContext);
  const text = useText(inboxText);
  const unwatched = hosts.filter((host) => !isWatched(host, now));
  return (
    <>
      {unwatched.length > 0 && (
        <section class="inbox-notice stack">
          {unwatched.map((host) => (
            <UnwatchedHost key={host.origin} host={host} />
          ))}
          <p class="muted small">{text.notWatchingHint}</p>
        </section>
      )}
      {hosts.map(
        (host) =>
          isWatched(host, now) &&
          !!host.unread && (
            <p key={host.origin} class="inbox-notice small wrap">
              {hostName(host.origin)} · {text.unread(host.unread)}
            </p>
          ),
      )}
    </>
  );
}

function UnwatchedHost({ host: { origin, seenAt } }: { host: HostWatch }) {
  const { hub, inPage } = useApp();
  const { hostName } = useContext(InboxContext);
  const text = useText(inboxText);
  const formatTime = useTimeFormat();
  return (
    <div class="row wraps" data-not-watching={origin}>
      <div class="grow">
        <h2 class="truncate">{hostName(origin)}</h2>
        <p class="small">{text.notWatching(formatTime(seenAt))}</p>
      </div>
      {!inPage && (
        <div>
          <Button data-action="watch" onPress={() => hub.call('inbox.watchHost', { origin })}>
            {text.openTab}
          </Button>
          <Button class="quiet" onPress={() => hub.call('inbox.hideHost', { origin })}>
            {text.hide}
          </Button>
        </div>
      )}
    </div>
  );
}

/** Says that all is well only of the hosts that are watched and have been read. */
export function AllClear({ hosts, now }: Props) {
  const { inPage } = useApp();
  const { hostName } = useContext(InboxContext);
  const text = useText(inboxText);
  const list = new Intl.ListFormat(useLocale());
  const watched = hosts.filter((host) => isWatched(host, now));
  const limitations = useLimitations();
  const missesFailures = (origin: string) =>
    limitations.get(origin)?.some(({ id }) => WATCH_OPERATIONS.includes(id));
  const clear = watched
    .filter(({ origin, unread }) => unread === 0 && !missesFailures(origin))
    .map(({ origin }) => hostName(origin));
  if (hosts.length === 0) return <Empty title={text.noHosts}>{!inPage && text.noHostsHint}</Empty>;
  if (watched.some(({ origin, unread }) => unread === undefined && !missesFailures(origin)))
    return <p class="empty muted">{text.catchingUp}</p>;
  return clear.length > 0 ? <Empty title={text.empty}>{text.watching(list.format(clear))}</Empty> : null;
}
