import * as v from 'valibot';
import { messageOf } from '../util/async.ts';

/** Something that one context can ask of another. Its input is validated before it runs. */
export interface Procedure<Caller = unknown, Input = unknown, Output = unknown> {
  input: v.GenericSchema<Input, unknown>;
  run(input: unknown, caller: Caller): Output | Promise<Output>;
}

export type Procedures<Caller = never> = Record<string, Procedure<Caller>>;

export const RpcRequest = v.object({
  call: v.string(),
  input: v.optional(v.unknown()),
  /** On a call to a tab: the origin that it is meant for. */
  origin: v.optional(v.string()),
});
export type RpcRequest = v.InferOutput<typeof RpcRequest>;
export type RpcReply = { value?: unknown } | { error: string };

export type InputOf<Entry> = Entry extends Procedure<never, infer Input> ? Input : never;
export type OutputOf<Entry> = Entry extends Procedure<never, unknown, infer Output> ? Output : never;

export type Call<Table> = <Name extends keyof Table & string>(
  name: Name,
  input: InputOf<Table[Name]>,
) => Promise<OutputOf<Table[Name]>>;

export const NoInput = v.object({});

export function procedure<Schema extends v.GenericSchema, Output, Caller = unknown>(
  input: Schema,
  run: (input: v.InferOutput<Schema>, caller: Caller) => Output | Promise<Output>,
): Procedure<Caller, v.InferInput<Schema>, Output> {
  return { input, run };
}

export async function answer<Caller>(
  procedures: Procedures<Caller>,
  { call, input }: RpcRequest,
  caller: Caller,
): Promise<RpcReply> {
  try {
    const entry = Object.hasOwn(procedures, call) ? procedures[call] : undefined;
    if (!entry) throw new Error(`Unknown call: ${call.slice(0, 80)}`);
    return { value: await entry.run(v.parse(entry.input, input, { abortEarly: true }), caller) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export function callerOver<Table>(send: (request: RpcRequest) => Promise<unknown>): Call<Table> {
  return async (call, input) => {
    const reply = (await send({ call, input })) as RpcReply | undefined;
    if (!reply) throw new Error(`Nothing answered ${call}.`);
    if ('error' in reply) throw new Error(reply.error);
    return reply.value as never;
  };
}
