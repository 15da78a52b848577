import * as v from 'valibot';
import { Count } from '../messages/fields.ts';
import type { Projections } from './schemas.ts';

const Pressure = v.object({ projectedTokens: Count });

export function titleOf(projections: Projections | undefined): string | undefined {
  const title = projections?.values.title;
  return typeof title === 'string' && title ? title : undefined;
}

/** dsh's estimate of the next prompt, which is all that is known right after a compaction. */
export function projectedTokensOf(projections: Projections | undefined): number | undefined {
  const pressure = projections?.values.contextPressure;
  return v.is(Pressure, pressure) && pressure.projectedTokens > 0 ? pressure.projectedTokens : undefined;
}
