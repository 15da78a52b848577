import { RemoteError } from '../wire/errors.ts';
import { hasExactKeys, isRecord } from '../wire/frames.ts';
import type { Endpoint } from './endpoints.ts';
import type { Schemas } from './schemas.ts';

/** Finds a method, and holds what goes in and what comes out to dsh's rules. */
export class Gateway {
  /** Everything that broke those rules, in either direction. */
  readonly violations: string[] = [];
  private readonly endpoints: Map<string, Endpoint>;
  private readonly schemas: Schemas;

  constructor(endpoints: Map<string, Endpoint>, schemas: Schemas) {
    this.endpoints = endpoints;
    this.schemas = schemas;
  }

  has(endpoint: string) {
    return this.endpoints.has(endpoint);
  }

  async call(endpoint: string, payload: unknown) {
    const { method, args } = this.prepare(endpoint, payload);
    if (!('call' in method))
      throw this.refuse('gateway/signature-invalid', endpoint, 'this method is a stream');
    return this.checked(endpoint, await method.call(args));
  }

  async *open(endpoint: string, payload: unknown, signal: AbortSignal) {
    const { method, args } = this.prepare(endpoint, payload);
    if (!('open' in method)) throw this.refuse('gateway/signature-invalid', endpoint, 'this method is unary');
    for await (const item of method.open(args, signal)) yield this.checked(endpoint, item);
  }

  /** Records a caller's violation, and returns the error to answer it with. */
  refuse(code: string, endpoint: string, why: string, details?: object) {
    this.violations.push(`${endpoint}: ${why}`);
    return new RemoteError(code, `typert gateway: ${endpoint}: ${why}`, { endpoint, ...details });
  }

  private prepare(endpoint: string, payload: unknown) {
    const method = this.endpoints.get(endpoint);
    if (!method && !/^[^/]+\/[^/]+$/.test(endpoint))
      throw this.refuse('gateway/internal', endpoint, 'invalid endpoint');
    if (!hasExactKeys(payload, ['args']) || !isRecord(payload.args)) {
      throw this.refuse('gateway/internal', endpoint, 'the payload must hold one object, args');
    }
    // No violation: asking for a method is how a client tests for it, or probes the link.
    if (!method) {
      const message = `typert gateway: ${endpoint}: no active Remote method exports this endpoint`;
      throw new RemoteError('gateway/invocation-unavailable', message, { endpoint });
    }
    // Nor is the argument with which a client tests for a method without running it.
    if ('lifelineProbe' in payload.args) {
      throw new RemoteError('gateway/arguments-invalid', 'unexpected "lifelineProbe"', { endpoint });
    }
    if (!hasExactKeys(payload.args, method.params)) {
      throw this.refuse('gateway/arguments-invalid', endpoint, `args must have exactly [${method.params}]`);
    }
    const fault = this.schemas.argumentFault(endpoint, payload.args);
    // No violation either: a page without `throughSeq` is how a client tests for 0.2.2.
    if (fault && endpoint === 'session/page' && !('throughSeq' in Object(payload.args.request))) {
      throw new RemoteError('gateway/input-invalid', fault.message, { endpoint, field: fault.field });
    }
    if (fault) throw this.refuse('gateway/input-invalid', endpoint, fault.message, { field: fault.field });
    return { method, args: payload.args as never };
  }

  private checked(endpoint: string, value: unknown) {
    const fault = this.schemas.resultFault(endpoint, value);
    if (fault) this.violations.push(`${endpoint} result: ${fault}`);
    return value;
  }
}
