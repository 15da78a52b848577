import type * as v from 'valibot';
import { procedure } from '../messages/rpc.ts';

/** The browser says where a message came from. The message itself has no say in it. */
export interface TabCaller {
  origin: string;
  tabId: number;
}
export type Caller = TabCaller | 'extension';

type Run<Schema extends v.GenericSchema, Who, Output> = (
  input: v.InferOutput<Schema>,
  caller: Who,
) => Output | Promise<Output>;

/** A report about the caller's own origin. Any page on an enabled origin can pose as dsh and cause one. */
export function fromTab<Schema extends v.GenericSchema, Output>(
  input: Schema,
  run: Run<Schema, TabCaller, Output>,
) {
  return procedure(input, (given, caller: Caller) => {
    if (caller === 'extension') throw new Error('Only a dsh tab may make this call.');
    return run(given, caller);
  });
}

/** Settings, and anything that spans hosts. */
export function fromExtension<Schema extends v.GenericSchema, Output>(
  input: Schema,
  run: Run<Schema, 'extension', Output>,
) {
  return procedure(input, (given, caller: Caller) => {
    if (caller !== 'extension') throw new Error('Only an extension page may make this call.');
    return run(given, caller);
  });
}

/** For views on both sides. `run` must keep a tab to its own origin, which `maySee` decides. */
export function fromAnyone<Schema extends v.GenericSchema, Output>(
  input: Schema,
  run: Run<Schema, Caller, Output>,
) {
  return procedure(input, run);
}

export function maySee(caller: Caller, origin: string): boolean {
  return caller === 'extension' || caller.origin === origin;
}
