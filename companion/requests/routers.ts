import { isSameRoute, type Route } from '../../lib/requests/turn.ts';
import type { Agent, CallConfig, ModelSelection } from '../dsh.ts';

/** Sends a turn's requests to another model, in the way that this dsh allows. */
export interface Router {
  /** The config to send an attempt with. */
  configure(proposed: CallConfig): CallConfig;
  /** Uses `config` for the rest of the turn. */
  divert(config: CallConfig): void;
  /** Ends a diversion, and uses `config`, which the turn had before it. */
  revert(config: CallConfig): void;
  /** Uses `route` as the session's own choice. */
  select(route: Route): void;
  /** The user has picked `route` in dsh, for some session. */
  handlePick(route: Route): void;
  /** Whether the step that was sent to `route` can be sent again, or the next attempt needs a turn of its own. */
  canResend(route: Route): boolean;
  endTurn(): void;
}

/** Before 0.2.2, a listener may rewrite the model of each attempt. */
class AttemptRouter implements Router {
  #proposed: Route | undefined;
  /** It lasts for as long as dsh keeps asking for `from`. */
  #diversion: { from: Route; to: CallConfig } | undefined;

  configure(proposed: CallConfig): CallConfig {
    this.#proposed = proposed;
    if (this.#diversion && !isSameRoute(this.#diversion.from, proposed)) this.#diversion = undefined;
    // An effort belongs to the model that it was chosen for.
    const { reasoningEffort: _, ...portable } = proposed;
    return this.#diversion ? { ...portable, ...this.#diversion.to } : proposed;
  }

  divert(to: CallConfig): void {
    this.#diversion = this.#proposed && { from: this.#proposed, to };
  }

  readonly revert = this.divert;
  readonly select = this.divert;

  /** Picking the very route that was left changes nothing that dsh asks for, yet is a choice. */
  handlePick(route: Route): void {
    if (this.#diversion && isSameRoute(this.#diversion.from, route)) this.#diversion = undefined;
  }

  canResend = () => true;
  endTurn(): void {}
}

/** From 0.2.2, a step keeps its model, and the session's selection applies from the next step. */
class SelectionRouter implements Router {
  readonly #selection: ModelSelection;
  #diversion: { from: CallConfig | undefined; to: Route } | undefined;

  constructor(selection: ModelSelection) {
    this.#selection = selection;
  }

  configure = (proposed: CallConfig) => proposed;

  divert(to: CallConfig): void {
    const from = this.#isDiverted() ? this.#diversion?.from : this.#selection.current();
    this.#diversion = { from, to };
    this.#selection.select(to);
  }

  readonly revert = this.endTurn;

  select(route: Route): void {
    this.#diversion = undefined;
    this.#selection.select(route);
  }

  /** Picking the fallback itself changes no selection, yet is a choice. */
  handlePick(route: Route): void {
    if (this.#diversion && isSameRoute(this.#diversion.to, route)) this.#diversion = undefined;
  }

  canResend = (route: Route) => isSameRoute(this.#selection.current() ?? route, route);

  endTurn(): void {
    const from = this.#isDiverted() && this.#diversion?.from;
    this.#diversion = undefined;
    if (from) this.#selection.select(from);
  }

  /** False once the user has selected another model. */
  #isDiverted(): boolean {
    return !!this.#diversion && this.canResend(this.#diversion.to);
  }
}

export const createRouter = ({ model }: Agent): Router =>
  typeof model?.select === 'function' ? new SelectionRouter(model) : new AttemptRouter();
