import { useContext, useState } from 'preact/hooks';
import type { HistoryQuery } from '../../lib/hub/inbox/queries.ts';
import { causeText } from '../../lib/i18n/failures.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { CLOSINGS, failureIdOf } from '../../lib/requests/card.ts';
import { FAILURE_CLASSES } from '../../lib/requests/classes.ts';
import { INBOX_LIMITS } from '../../lib/requests/limits.ts';
import { useApp, useHubQuery, useLocale, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Pending } from '../ui/Pending.tsx';
import { InboxContext } from './context.ts';
import { FailureCard } from './FailureCard.tsx';

const PAGE = 20;

export function History({ origins }: { origins: string[] }) {
  const { hub, inPage } = useApp();
  const { hostName } = useContext(InboxContext);
  const text = useText(inboxText);
  const causes = useText(causeText);
  const locale = useLocale();
  const [query, setQuery] = useState<HistoryQuery>({ search: '', limit: PAGE });
  const [confirms, setConfirms] = useState(false);
  const { data: found, error } = useHubQuery('inbox.history', query, 'inbox');
  const narrow = (change: object) => setQuery({ ...query, ...change, limit: PAGE });
  const isNarrowed = query.search || query.failureClass || query.closedAs || query.origin;

  const filter = <Value extends string>(
    field: keyof HistoryQuery,
    any: string,
    values: readonly Value[],
    nameOf: (value: Value) => string,
  ) => (
    <select
      class="inbox-input"
      name={field}
      aria-label={any}
      onChange={({ currentTarget }) => narrow({ [field]: currentTarget.value || undefined })}
    >
      <option value="">{any}</option>
      {values.map((value) => (
        <option key={value} value={value}>
          {nameOf(value)}
        </option>
      ))}
    </select>
  );
  const clear = () => {
    if (confirms) hub.call('inbox.clearHistory', {});
    setConfirms(!confirms);
  };
  return (
    <>
      <input
        class="inbox-input"
        type="search"
        aria-label={text.search}
        placeholder={text.search}
        onInput={({ currentTarget }) => narrow({ search: currentTarget.value })}
      />
      <div class="inbox-filters">
        {filter('failureClass', text.anyCause, FAILURE_CLASSES, (name) => causes[name][0])}
        {filter('closedAs', text.anyClosing, CLOSINGS, (name) => text.closings[name])}
        {origins.length > 1 && filter('origin', text.anyHost, origins, hostName)}
      </div>
      {!found && <Pending error={error} />}
      {found?.cards.length === 0 && <Empty title={isNarrowed ? text.noMatch : text.noHistory} />}
      {found?.cards.map((card) => (
        <div key={failureIdOf(card)} class="card inbox-group">
          <FailureCard card={card} />
        </div>
      ))}
      {found?.hasMore && (
        <Button onPress={() => setQuery({ ...query, limit: query.limit + 2 * PAGE })}>{text.more}</Button>
      )}
      <div class="row wraps">
        <p class="grow muted small">{text.bound(INBOX_LIMITS.closedPerHost.toLocaleString(locale))}</p>
        {!inPage && !!found?.cards.length && (
          <Button class={confirms ? 'error' : 'quiet'} onPress={clear} onBlur={() => setConfirms(false)}>
            {confirms ? text.confirmClear : text.clear}
          </Button>
        )}
      </div>
    </>
  );
}
