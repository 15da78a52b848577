import { snapshotJsonValue } from '@deepseek-ai/dsh-util-values';
import type { HistoryRecord } from '../wire/session-events.ts';

const ENDS_ATTEMPT = ['assistant/message', 'llm/retry', 'step/end', 'turn/end'];

/** Defect D1: dsh's real validator, on the unpacked chunks of the model call that is still running. */
export function validateRunningAttempt(records: HistoryRecord[]) {
  const start = records.findLastIndex(({ event }) => ENDS_ATTEMPT.includes(event.type)) + 1;
  for (const { event } of records.slice(start)) {
    const { chunk } = event.data;
    if (chunk && !chunk.type.endsWith('-delta') && snapshotJsonValue(chunk) === undefined) {
      throw new TypeError('Assistant stream raw chunk must be a lossless JSON object');
    }
  }
}
