import * as v from 'valibot';
import { invoke, isUnavailable, type Transport } from './invoke.ts';
import { REPORTED_PROJECTIONS } from './reported.ts';
import { Projections, SessionList, type SessionRow } from './schemas.ts';

export async function listSessions(transport: Transport): Promise<SessionRow[]> {
  return (await invoke(transport, 'listSessions', {}, SessionList)).items;
}

const findSession = async (transport: Transport, sessionId: string) =>
  (await listSessions(transport)).find((row) => row.sessionId === sessionId);

/** Resolves with `null` for a session that the host does not know. */
const requestProjections = (transport: Transport, sessionId: string) =>
  invoke(transport, 'readProjections', { sessionId }, v.nullable(Projections));

/** A host with an endpoint for projections omits some from its list, and a host without one lists them all. */
export async function readProjections(
  transport: Transport,
  sessionId: string,
): Promise<Projections | undefined> {
  const projections = await requestProjections(transport, sessionId).catch(async (error) => {
    if (!isUnavailable(error)) throw error;
    return (await findSession(transport, sessionId))?.projections;
  });
  if (!projections) return;
  const entries = Object.entries(projections.values).filter(([key]) => REPORTED_PROJECTIONS.includes(key));
  return { ...projections, values: Object.fromEntries(entries) };
}

/** Whether a session is gone for good. The list decides, and is read only if the cheaper call finds nothing. */
export async function isDeleted(transport: Transport, sessionId: string): Promise<boolean> {
  try {
    return !(await requestProjections(transport, sessionId)) && !(await findSession(transport, sessionId));
  } catch {
    return false;
  }
}
