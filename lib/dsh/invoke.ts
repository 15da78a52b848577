import * as v from 'valibot';
import { isMissingEndpointCode } from './capabilities.ts';
import type { Host } from './host.ts';
import { HostRefusal } from './http.ts';
import {
  createPayload,
  type Form,
  getArguments,
  type OperationInput,
  type OperationName,
} from './operations.ts';

/** The code of the refusal for an operation that a host has in no known form. */
export const UNAVAILABLE_CODE = 'lifeline/unavailable';

/** The endpoint exists, with other parameters or another transport than its form says. */
const INCOMPATIBLE_CODE = /^gateway\/(arguments|signature)-invalid$/;

export type Transport = Pick<Host, 'wire' | 'call' | 'stream' | 'capabilities'>;

export const isUnavailable = (error: unknown): boolean =>
  error instanceof HostRefusal && error.code === UNAVAILABLE_CODE;

/** Runs `send` with the host's form of an operation, and records what the result says of the host. */
async function sendInHostForm<Result>(
  { capabilities }: Transport,
  name: OperationName,
  send: (form: Form) => Promise<Result>,
): Promise<Result> {
  for (let form = await capabilities.findForm(name); form; form = capabilities.getForm(name)) {
    try {
      const result = await send(form);
      capabilities.setCompatible(name, true);
      return result;
    } catch (error) {
      const code = error instanceof HostRefusal ? error.code : '';
      if (v.isValiError(error) || INCOMPATIBLE_CODE.test(code)) capabilities.setCompatible(name, false);
      if (!isMissingEndpointCode(code)) throw error;
      capabilities.markMissing(form.endpoint);
    }
  }
  throw new HostRefusal(UNAVAILABLE_CODE, `This dsh has no known endpoint for the operation ${name}.`);
}

/** Calls a unary operation, and validates its result against `schema`. */
export function invoke<Name extends OperationName, Schema extends v.GenericSchema>(
  host: Transport,
  name: Name,
  input: OperationInput<Name>,
  schema: Schema,
  signal?: AbortSignal,
): Promise<v.InferOutput<Schema>> {
  return sendInHostForm(host, name, (form) =>
    host.call(form.endpoint, createPayload(host.wire, form, input), schema, signal),
  );
}

/** Opens a stream operation. It settles as `Host.stream` does. */
export function openStream<Name extends OperationName>(
  host: Transport,
  name: Name,
  input: OperationInput<Name>,
  onItem: (item: unknown) => void,
  signal: AbortSignal,
): Promise<void> {
  return sendInHostForm(host, name, async (form) =>
    host.stream?.(form.endpoint, getArguments(form, input), onItem, signal),
  );
}
