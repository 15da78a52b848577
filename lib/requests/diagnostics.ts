import type { Card } from './card.ts';
import { classify } from './classes.ts';

const isoTime = (time: number) => new Date(time).toISOString();

/** Text for a bug report or a provider's support. It names no host, session or title. */
export function diagnosticsOf({
  failure,
  route,
  time,
  attempts,
  retries,
  compactions,
  stranded,
  subagent,
}: Card): string {
  const report = {
    time: isoTime(time),
    class: classify(failure),
    ...route,
    ...failure,
    subagent: !!subagent,
    providerRetries: retries,
    compactionResends: compactions,
    strandedPrompts: stranded,
    attempts: attempts.map((attempt) => ({ ...attempt, time: isoTime(attempt.time) })),
  };
  return JSON.stringify(report, null, 2);
}
