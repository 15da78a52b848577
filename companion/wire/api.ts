import * as v from 'valibot';
import {
  CALLS,
  type CallInput,
  type CallName,
  type CallOutput,
  type Snapshot,
} from '../../lib/companion/protocol.ts';
import { answer, procedure, type RpcReply, RpcRequest } from '../../lib/messages/rpc.ts';
import type { Emitter } from '../../lib/util/emitter.ts';

export type Handlers = {
  [Name in CallName]: (input: CallInput<Name>) => CallOutput<Name> | Promise<CallOutput<Name>>;
};

/** The companion as either wire serves it. */
export interface Api {
  snapshot(): Snapshot;
  /** There is a newer snapshot. A burst of changes gives few of these. */
  updated: Emitter;
  answer(request: unknown): Promise<RpcReply>;
}

/** dsh refuses a value with `undefined` anywhere in it. */
export const asJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

export function answererFor(handlers: Handlers): Api['answer'] {
  const procedures = Object.fromEntries(
    Object.entries(CALLS).map(([name, { input }]) => [
      name,
      procedure(input, (given) => handlers[name as CallName](given as never)),
    ]),
  );
  return async (request) =>
    v.is(RpcRequest, request)
      ? asJson(await answer(procedures, request, undefined))
      : { error: 'A request needs the name of a call.' };
}
