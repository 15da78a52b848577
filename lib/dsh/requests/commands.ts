import * as v from 'valibot';
import { Id, Text } from '../../messages/fields.ts';
import type { Route, SessionFacts } from '../../requests/turn.ts';
import type { Host } from '../host.ts';
import { invoke } from '../invoke.ts';
import { listOf } from '../schemas.ts';
import { OWN_CALL } from './queue.ts';

export const CONTINUE_TEXT = 'continue';

const getSubagentAddress = (parentSessionId: string, childSessionId: string) =>
  ({ parentSessionId, childSessionId, mode: 'continuable' }) as const;

/** Every browser gives the Continue for one failure the same id, and newer hosts take an id only once. */
export function sendContinue(
  host: Host,
  { sessionId, subagent }: SessionFacts,
  failureSeq: number,
  seamless: boolean,
) {
  const requestId = `${OWN_CALL}${sessionId}-${failureSeq}`;
  const content = seamless ? [] : [{ type: 'text', text: CONTINUE_TEXT }];
  if (!subagent) return invoke(host, 'promptSession', { requestId, sessionId, content }, v.unknown());
  const address = getSubagentAddress(subagent.parentId, sessionId);
  return invoke(host, 'promptSubagent', { requestId, ...address, content }, v.unknown());
}

/** A subagent that its parent waits for stops only with its parent. */
export function stopTurn(host: Host, { sessionId, subagent }: SessionFacts) {
  return subagent?.continuable
    ? invoke(host, 'stopSubagent', getSubagentAddress(subagent.parentId, sessionId), v.unknown())
    : invoke(host, 'stopSession', { sessionId: subagent?.parentId ?? sessionId }, v.unknown());
}

const Named = { id: Id, name: Text };
const Catalog = v.object({ groups: listOf(v.object({ ...Named, models: listOf(v.object(Named)) })) });
export type ModelGroup = v.InferOutput<typeof Catalog>['groups'][number];

export async function listModels(host: Host): Promise<ModelGroup[]> {
  return (await invoke(host, 'listModels', {}, Catalog)).groups;
}

/** dsh also makes the model its default for new sessions. */
export function selectModel(host: Host, sessionId: string, route: Route) {
  return invoke(host, 'selectModel', { sessionId, ...route }, v.unknown());
}
