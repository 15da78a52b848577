import { computed, type ReadonlySignal } from '@preact/signals';
import type { HubClient } from '../hub/client.ts';
import { TOPICS } from '../hub/tabs.ts';
import type { Limitation } from '../messages/limitations.ts';
import { throttled } from '../util/async.ts';
import { keptUp } from '../util/chore.ts';
import type { PagePort } from './page-port.ts';

const REPORT_MS = 100;

/** Keeps this tab, with its status, in the hub's list. Only a tab that is listed hears the hub's announcements. */
export function stayListed(
  page: PagePort,
  hub: HubClient,
  lifetime: AbortSignal,
  limitations: ReadonlySignal<Limitation[]>,
): void {
  let hasLeft = false;
  let isNew = true;
  // The hub has no use for the open session, so going from one to another costs no message.
  const forHub = computed(
    () =>
      page.status.value && { ...page.status.value, openSessionId: undefined, limitations: limitations.value },
  );
  const report = keptUp(async () => {
    const status = forHub.peek();
    if (!status || hasLeft) return;
    const { missedNews } = await hub.call('tabs.report', status);
    if (missedNews || isNew) for (const topic of TOPICS) hub.changed.emit(topic);
    isNew = false;
  }, lifetime);

  const leave = () => {
    hasLeft = true;
    hub.call('tabs.leave', {}).catch(() => {});
  };
  const comeBack = () => {
    hasLeft = false;
    report();
  };
  window.addEventListener('pagehide', leave, { signal: lifetime });
  window.addEventListener('pageshow', comeBack, { signal: lifetime });
  // The hub forgets a tab that it once failed to reach.
  document.addEventListener('visibilitychange', () => document.hidden || report(), { signal: lifetime });
  const news = computed(() => JSON.stringify(forHub.value));
  lifetime.addEventListener('abort', news.subscribe(throttled(REPORT_MS, report)));
}
