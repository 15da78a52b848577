import type { UnloggedCall } from '../../companion/protocol.ts';
import type { Companion } from '../../dsh/companion.ts';
import { type Row, tokensFrom } from '../../usage/row.ts';
import { groupBy } from '../../util/maps.ts';
import type { HostConnection } from '../connection.ts';
import type { Recorder } from './recorder.ts';
import { infoOf } from './session-reader.ts';

/** The session of a call that belongs to none. */
const NO_SESSION = '-';

function rowOf({ id, purpose, route, time, durationMs, ok, tokens }: UnloggedCall): Row {
  return {
    // A call is in no log, so no fork copies it and it is a lineage of its own.
    id: `${id.slice(0, 100)}/unlogged`,
    time,
    ...route,
    purpose,
    outcome: ok ? 'ok' : 'failed',
    // The journal writes 0 for a kind that the provider did not report.
    ...(tokens &&
      tokensFrom((kind) =>
        kind === 'input' || kind === 'output' ? tokens[kind] : tokens[kind] || undefined,
      )),
    durationMs,
  };
}

/** Returns a function that stores the calls in the companion's journal that it has not stored yet. */
export function journalReader({ sessions }: HostConnection, companion: Companion, recorder: Recorder) {
  let cursor: string | undefined;
  return async (): Promise<void> => {
    const status = companion.status.peek();
    if (status?.kind !== 'ready' || status.state.journalEnd === cursor) return;
    for (let hasMore = true; hasMore;) {
      const page = await companion.call('journal', { cursor });
      const writes = [...groupBy(page.calls, ({ sessionId = NO_SESSION }) => sessionId)].map(
        async ([sessionId, calls]) => {
          const listed = sessionId === NO_SESSION ? undefined : await sessions.find(sessionId);
          await recorder.record({ session: listed ? infoOf(listed) : { sessionId }, rows: calls.map(rowOf) });
        },
      );
      await Promise.all(writes);
      ({ cursor, hasMore } = page);
    }
  };
}
