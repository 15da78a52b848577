import type { WireName } from '../link/wire.ts';
import { within } from '../util/async.ts';
import { Emitter } from '../util/emitter.ts';
import { entryOf } from '../util/maps.ts';
import { type Form, getForms, OPERATION_NAMES, OPERATIONS, type OperationName } from './operations.ts';

/** No endpoint has this argument, so a host refuses it before it runs or wakes anything. */
export const PROBE_ARGUMENTS = { lifelineProbe: true };

/** The error codes of an endpoint that does not exist: over HTTP, and on the socket. */
const MISSING_ENDPOINT = /^(http\/404|gateway\/(invocation|definition)-unavailable)$/;
/** After this long without a probe's answer, the call itself finds out. */
const PROBE_TIMEOUT_MS = 2000;

export const isMissingEndpointCode = (code = ''): boolean => MISSING_ENDPOINT.test(code);

/** Opens `endpoint` on dsh's socket with `PROBE_ARGUMENTS`, and resolves with the code of the host's error. */
export type EndpointProbe = (endpoint: string) => Promise<string | undefined>;

/**
 * Which form of each operation a host has, as found out on one connection. A probe on the socket leaves no error in
 * the page's console. A protocol without probes learns from the first 404.
 */
export class Capabilities {
  /** `unavailableOperations` may have changed. */
  readonly changed = new Emitter();
  readonly #wire: WireName;
  readonly #probeEndpoint: EndpointProbe | undefined;
  readonly #probes = new Map<string, Promise<unknown>>();
  readonly #missingEndpoints = new Set<string>();
  readonly #incompatibleOperations = new Set<OperationName>();

  constructor(wire: WireName, probeEndpoint?: EndpointProbe) {
    this.#wire = wire;
    this.#probeEndpoint = probeEndpoint;
  }

  get missingEndpoints(): string[] {
    return [...this.#missingEndpoints];
  }

  /** The operations that Lifeline needs and this host is known to lack. */
  get unavailableOperations(): OperationName[] {
    return OPERATION_NAMES.filter((name) => {
      const isMissing = getForms(name, this.#wire).length > 0 && !this.getForm(name);
      return !OPERATIONS[name].isOptional && (isMissing || this.#incompatibleOperations.has(name));
    });
  }

  /** The newest form that is not known to be missing. */
  getForm(name: OperationName): Form | undefined {
    return getForms(name, this.#wire).find(({ endpoint }) => !this.#missingEndpoints.has(endpoint));
  }

  /** As `getForm`, after the probes where the host is likely to lack a form. */
  async findForm(name: OperationName): Promise<Form | undefined> {
    if (OPERATIONS[name].isOptional || getForms(name, this.#wire).length > 1) await this.#probe(name);
    return this.getForm(name);
  }

  /** Probes every operation, so that a limitation shows before a user runs into it. */
  async discover(): Promise<void> {
    await Promise.all(OPERATION_NAMES.map((name) => this.#probe(name)));
  }

  /** Probes the missing endpoints once more, and takes back those that have appeared. */
  async reprobe(): Promise<void> {
    for (const endpoint of this.missingEndpoints) {
      const code = await this.#probeEndpoint?.(endpoint);
      if (code && !isMissingEndpointCode(code)) this.#missingEndpoints.delete(endpoint);
    }
    this.changed.emit();
  }

  /** Call it for each new connection: the host may be another release by now. */
  reset(): void {
    this.#probes.clear();
    this.#missingEndpoints.clear();
    this.#incompatibleOperations.clear();
    this.changed.emit();
  }

  markMissing(endpoint: string): void {
    this.#missingEndpoints.add(endpoint);
    this.changed.emit();
  }

  /** Records whether the host has just understood an operation, and answered it in a known shape. */
  setCompatible(name: OperationName, isCompatible: boolean): void {
    if (isCompatible !== this.#incompatibleOperations.has(name)) return;
    this.#incompatibleOperations[isCompatible ? 'delete' : 'add'](name);
    this.changed.emit();
  }

  async #probe(name: OperationName): Promise<void> {
    const probeEndpoint = this.#probeEndpoint;
    if (!probeEndpoint) return;
    const startProbe = (endpoint: string) =>
      within(
        PROBE_TIMEOUT_MS,
        probeEndpoint(endpoint).then((code) => isMissingEndpointCode(code) && this.markMissing(endpoint)),
      );
    await Promise.all(
      getForms(name, this.#wire).map(({ endpoint }) =>
        entryOf(this.#probes, endpoint, () => startProbe(endpoint)),
      ),
    );
  }
}
