import type { HistoryRecord, SessionEvent } from '../wire/session-events.ts';

const SHORTEST_PACKED_RUN = 3;

/** Splits `events` into runs of text deltas, with every other event in a run of its own. */
function textRuns(events: SessionEvent[]) {
  const runs: { members: [SessionEvent, ...SessionEvent[]]; index: number; texts: string[] }[] = [];
  for (const item of events) {
    const { chunk } = item.data;
    const run = runs.at(-1);
    if (chunk?.type !== 'text-delta') runs.push({ members: [item], index: -1, texts: [] });
    else if (run?.index !== chunk.index)
      runs.push({ members: [item], index: chunk.index, texts: [chunk.text] });
    else {
      run.members.push(item);
      run.texts.push(chunk.text);
    }
  }
  return runs;
}

const gaps = (members: { time: number }[]) =>
  members.slice(1).map(({ time }, index) => time - (members[index]?.time ?? time));

/** History records as 0.1.2 sends them, with each long run of `assistant/chunk` text in one record. */
export const historyRecords = (events: SessionEvent[]) =>
  textRuns(events).flatMap<HistoryRecord>(({ members, index, texts }) => {
    if (texts.length < SHORTEST_PACKED_RUN) return members.map((event) => ({ type: 'event', event }));
    const { seq, time, data } = members[0];
    const packed = { turn: data.turn, step: data.step, index, dt: gaps(members), texts };
    return { type: 'chunks', event: { type: 'chunkrow/text-chunks', seq, time, data: packed } };
  });
