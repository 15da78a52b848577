import { mapChunks } from '../chunks.ts';
import type { Core } from '../core.ts';
import type { Chunk } from '../dsh.ts';
import { wrapModelCalls } from '../evidence.ts';

const isCount = (value: unknown) =>
  Number.isSafeInteger(value) && !Object.is(value, -0) && Number(value) >= 0;
const isSound = ([name, value]: [string, unknown]) => !name.endsWith('Tokens') || isCount(value);

function nearestCount(value: unknown): number {
  const rounded = Math.round(Number(value));
  return isCount(rounded) ? rounded : 0;
}

/** The same usage if all of its counts are whole numbers, and otherwise a copy in which they are. */
export function withWholeCounts(usage: Record<string, unknown>): Record<string, unknown> {
  const fields = Object.entries(usage);
  if (fields.every(isSound)) return usage;
  return Object.fromEntries(
    fields.map((field) => (isSound(field) ? field : [field[0], nearestCount(field[1])])),
  );
}

/** H1: one token count that is not a whole number gets into the log, and dsh then refuses that session's history. */
export function repairTokenCounts(core: Core): void {
  const repair = core.hook('token-counts');
  const repaired = (chunk: Chunk) => {
    const usage = chunk.usage && withWholeCounts(chunk.usage);
    if (usage === chunk.usage) return chunk;
    repair.steppedIn();
    return { ...chunk, usage };
  };
  wrapModelCalls(core, repair, (_call, next) => mapChunks(next(), repaired));
}
