import * as v from 'valibot';
import type { SessionRow } from '../schemas.ts';

const SubagentProjection = v.object({ mode: v.string() });

/** How a read names a session. The host refuses a subagent's address if its mode is not the logged one. */
export function addressOf({ sessionId, origin, parentSessionId, projections }: SessionRow) {
  if (origin !== 'subagent') return { kind: 'session', sessionId };
  const subagent = projections?.values.subagent;
  const mode = v.is(SubagentProjection, subagent) ? subagent.mode : 'continuable';
  return { kind: 'subagent', parentSessionId, childSessionId: sessionId, mode };
}
