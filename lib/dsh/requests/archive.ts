import * as v from 'valibot';
import type { Host } from '../host.ts';
import { invoke, openStream } from '../invoke.ts';
import { ARCHIVE_CHANGED } from '../legacy/host.ts';

const ids = { archivedSessionIds: v.array(v.string()) };
const Archive = v.object(ids);
const Baseline = v.object({ type: v.literal('baseline'), value: Archive });
const Change = v.object({ type: v.literal('archived'), ...ids });

/** Gives all the archived sessions, now and after each change. Rejects if the host will not tell. */
export async function followArchive(
  host: Host,
  onList: (sessionIds: string[]) => void,
  signal: AbortSignal,
): Promise<void> {
  if (host.stream) {
    const onItem = (item: unknown) => {
      if (v.is(Baseline, item)) onList(item.value.archivedSessionIds);
      else if (v.is(Change, item)) onList(item.archivedSessionIds);
    };
    return openStream(host, 'followArchive', {}, onItem, signal);
  }
  let isOvertaken = false;
  host.notices.on((notice) => {
    if (notice.kind !== 'signal' || notice.name !== ARCHIVE_CHANGED) return;
    isOvertaken = true;
    onList(notice.args.map(String));
  }, signal);
  const { archivedSessionIds } = await invoke(host, 'readArchive', {}, Archive, signal);
  if (!isOvertaken) onList(archivedSessionIds);
}
