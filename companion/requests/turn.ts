import type { Hold } from '../../lib/companion/protocol.ts';
import type { Failure } from '../../lib/requests/failure.ts';
import type { Route } from '../../lib/requests/turn.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import type { CallConfig, Step } from '../dsh.ts';
import type { SettingsStore } from '../settings.ts';
import { createRouter, type Router } from './routers.ts';

const FIRST_STEP = 1;

export const routeOf = ({ provider, model }: Route): Route => ({ provider, model });

/** One step's request, over all of its attempts. */
export interface Request {
  step: number;
  /** How many models the user had picked on this host when it began. */
  picksBefore: number;
  /** The latest attempt's. */
  config: CallConfig;
  outputBegan: boolean;
  attempts: Hold['attempts'];
  /** Retries under the user's count, by provider. */
  retries: Map<string, number>;
  /** While a fallback has yet to answer: the route that it stands in for, and how that failed. */
  displaced?: { config: CallConfig; failure: Failure };
}

/** What the companion remembers of a running turn, and of the turns that resume it on another model. */
export class Turn {
  number: number;
  readonly router: Router;
  readonly triedFallbacks: Route[] = [];
  request: Request | undefined;
  /** The automatic attempts: the companion's own, and those of the failed turns that this one continues. */
  added = 0;
  /** It has failed with some of its cap left, which auto-continue may use. */
  mayBeContinued = false;
  /** Set while the turn is failing so that the next one can use another model. It starts that turn. */
  resume: (() => Promise<void>) | undefined;
  /** An attempt has had its first output, or it has failed, or the turn is over. */
  readonly fared = new Emitter<[wentWell: boolean]>();
  readonly #settings: SettingsStore;

  constructor({ turn, agent }: Step, settings: SettingsStore) {
    this.number = turn;
    this.router = createRouter(agent);
    this.#settings = settings;
  }

  get automatic(): Hold['automatic'] {
    return { used: this.added, cap: this.#settings.value.turnCap };
  }

  get capLeft(): number {
    return this.#settings.value.turnCap - this.added;
  }

  /** Notes an attempt, and returns the config to send it with. */
  begin({ step }: Step, proposed: CallConfig, picks: number): CallConfig {
    const config = this.router.configure(proposed);
    if (this.request?.step === step) Object.assign(this.request, { config, outputBegan: false });
    else
      this.request = {
        step,
        picksBefore: picks,
        config,
        outputBegan: false,
        attempts: [],
        retries: new Map(),
      };
    return config;
  }

  /** Makes the first step of the next turn a further attempt of the same request. */
  advance(): void {
    this.resume = undefined;
    this.number++;
    if (this.request) this.request.step = FIRST_STEP;
  }
}
