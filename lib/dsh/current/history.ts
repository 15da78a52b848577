import * as v from 'valibot';
import type { HistoryPage, PageRequest } from '../host.ts';
import { HostRefusal } from '../http.ts';
import { invoke, type Transport } from '../invoke.ts';
import { DshEvent, listOf, type SessionRow } from '../schemas.ts';
import { addressOf } from './address.ts';

const Page = v.object({ records: listOf(v.object({ event: DshEvent })), hasMore: v.boolean() });
const PAST_THE_END = 2 ** 31 - 1;

/** Reads history in pages. `session/follow` would wake the session on most releases. */
export function historyReader(
  transport: Transport,
): (session: SessionRow, request: PageRequest) => Promise<HistoryPage> {
  /** Before 0.2.2 a page needs its last seq. Such a host names it only in refusing a higher one. */
  let needsEnd = false;

  return async (session, { signal, ...range }) => {
    const read = async (throughSeq?: number) => {
      const request = { address: addressOf(session), throughSeq, ...range };
      const { records, hasMore } = await invoke(transport, 'readHistory', request, Page, signal);
      return { events: records.map(({ event }) => event), hasMore };
    };
    if (range.beforeSeq !== undefined) return read(range.beforeSeq - 1);
    try {
      if (!needsEnd) return await read();
    } catch (error) {
      if (!(error instanceof HostRefusal && error.code === 'gateway/input-invalid')) throw error;
      needsEnd = true;
    }
    return read(PAST_THE_END).catch((error) => {
      const [, end] = (error instanceof HostRefusal && /past cursor (-?\d+)/.exec(error.message)) || [];
      if (end === undefined) throw error;
      return read(Number(end));
    });
  };
}
