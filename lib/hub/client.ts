import * as v from 'valibot';
import { type Call, callerOver, procedure, type RpcRequest } from '../messages/rpc.ts';
import { Emitter } from '../util/emitter.ts';
import type { HubProcedures } from './index.ts';
import type { Topic } from './tabs.ts';

/** The hub, as a tab or a view sees it. */
export interface HubClient {
  call: Call<HubProcedures>;
  changed: Emitter<[Topic]>;
}

export function createHubClient(send: (request: RpcRequest) => Promise<unknown>): HubClient {
  return { call: callerOver(send), changed: new Emitter() };
}

/** How the hub's announcements reach a client. */
export function clientProcedures(hub: HubClient) {
  return {
    changed: procedure(v.object({ topic: v.string() }), ({ topic }) => hub.changed.emit(topic as Topic)),
  };
}
