import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import type { Route } from '../../lib/requests/turn.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import type { Core } from '../core.ts';
import type { CallConfig, Context, Services } from '../dsh.ts';

/**
 * Chooses a model for one session. dsh's own call also saves the choice as the default for new sessions, so that
 * last step is left out while the companion is the caller.
 */
export class ModelChoice {
  /** The user has picked a model in dsh, for some session. */
  readonly picked = new Emitter<[Route]>();
  picks = 0;
  readonly #ctx: Context;
  readonly #ourCall = new AsyncLocalStorage<true>();
  #sparesDefault = false;

  constructor({ ctx, hook }: Core) {
    this.#ctx = ctx;
    const choosing = hook('model-choice');
    ctx.inject(['agentDefaultModel'], (defaults) =>
      choosing.start(() => {
        const methods: Services['agentDefaultModel'] = Object.getPrototypeOf(defaults.agentDefaultModel);
        if (typeof methods.saveSelection !== 'function') return choosing.set('no-match');
        choosing.scopeIn(defaults).wrap(methods, 'saveSelection', (save, [selection]) => {
          if (this.#ourCall.getStore()) return Promise.resolve(choosing.steppedIn());
          this.picks++;
          this.picked.emit(selection);
          return save();
        });
        this.#sparesDefault = true;
      }),
    );
  }

  /** Rejects with dsh's reason if it cannot serve this route. */
  async check(route: Route): Promise<void> {
    await this.#ctx.get('llm')?.resolveCallConfig(route);
  }

  /** As `check`, and dsh's picker then shows the choice. A subagent has no picker: it keeps its last route. */
  async choose(sessionId: string, { provider, model, reasoningEffort }: CallConfig): Promise<void> {
    const isSubagent = this.#ctx.get('agents')?.get(sessionId)?.session.header.origin === 'subagent';
    if (isSubagent || !this.#sparesDefault) return this.check({ provider, model });
    const payload = { sessionId, provider, model, ...(reasoningEffort && { reasoningEffort }) };
    await this.#ourCall.run(true, async () => {
      const legacy = this.#ctx.get('apiProxy');
      if (!legacy) return this.#ctx.get('sessionController')?.selectModel(payload);
      const { result } = await legacy.sessions.selectModel({ rpcId: randomUUID(), payload });
      if (!result.ok) throw new Error(result.error.message);
    });
  }
}
