import { type ReadonlySignal, signal } from '@preact/signals';
import type { HubClient } from '../lib/hub/client.ts';
import type { Topic } from '../lib/hub/tabs.ts';
import { messageOf } from '../lib/util/async.ts';
import { entryOf } from '../lib/util/maps.ts';

const RETRY_MS = { first: 500, atMost: 15_000 };

export type Answer<Data> = { data?: Data; error?: string };
type LiveAnswer<Data> = ReadonlySignal<Answer<Data> | undefined>;

/** Asks now, whenever `topic` changes, and again after a failure. */
function follow<Data>(
  { hub, topic, ask }: Query<Data>,
  show: (answer: Answer<Data>) => void,
  lifetime: AbortSignal,
): void {
  let pending = 0;
  let retry: ReturnType<typeof setTimeout> | undefined;
  // One call at a time: answers cannot overtake each other, and a burst of changes costs two calls.
  async function refresh(retryMs = RETRY_MS.first) {
    if (lifetime.aborted || ++pending > 1) return;
    clearTimeout(retry);
    const answer = await ask().then(
      (data) => ({ data }),
      (error) => ({ error: messageOf(error) }),
    );
    const isStale = pending > 1;
    pending = 0;
    show(answer);
    if (isStale) refresh();
    else if ('error' in answer) retry = setTimeout(refresh, retryMs, Math.min(2 * retryMs, RETRY_MS.atMost));
  }
  hub.changed.on((changed) => changed === topic && refresh(), lifetime);
  refresh();
}

interface Query<Data> {
  hub: HubClient;
  /** Queries with one key share their calls. */
  key: string;
  topic: Topic;
  ask(): Promise<Data>;
}

const watchedOf = new WeakMap<HubClient, Map<string, LiveAnswer<unknown>>>();

/** Kept fresh for as long as a view reads it. The first call goes out as that view renders, before any paint. */
export function liveQuery<Data>(query: Query<Data>): LiveAnswer<Data> {
  const watched = watchedOf.get(query.hub) ?? new Map<string, LiveAnswer<unknown>>();
  watchedOf.set(query.hub, watched);
  return entryOf(watched, query.key, () => {
    const lifetime = new AbortController();
    const answer = signal<Answer<Data> | undefined>(undefined, {
      watched: () => follow(query, (next) => (answer.value = next), lifetime.signal),
      unwatched() {
        lifetime.abort();
        watched.delete(query.key);
      },
    });
    return answer;
  }) as LiveAnswer<Data>;
}
