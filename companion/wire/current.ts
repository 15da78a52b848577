import { NAMESPACE } from '../../lib/companion/names.ts';
import type { Core } from '../core.ts';
import type { Hook } from '../hooks.ts';
import type { Api } from './api.ts';

const SERVICE = 'lifelineCompanion';
const REMOTE_METHODS = '@deepseek-ai/dsh-typert-protocol/remote-methods';

/** dsh 0.1.2 and later: a service that the gateway finds by two marks, and serves behind its fence and login. */
export function serveCurrent({ ctx, lifetime }: Core, api: Api, hook: Hook): void {
  // The gateway reads the names of the arguments from the source text of these methods.
  class Remote {
    readonly typertRemote = { service: this, serviceKey: SERVICE, namespace: NAMESPACE };

    call(request: unknown) {
      return api.answer(request);
    }

    /** A slow reader skips to the newest snapshot. */
    async *watch(signal: AbortSignal) {
      const watching = AbortSignal.any([signal, lifetime]);
      let next = Promise.withResolvers<void>();
      api.updated.on(() => next.resolve(), watching);
      watching.addEventListener('abort', () => next.resolve());
      while (!watching.aborted) {
        next = Promise.withResolvers();
        yield api.snapshot();
        await next.promise;
      }
    }
  }
  const invocation = { kind: 'direct' };
  const methods = [
    { method: 'call', invocation },
    { method: 'watch', mode: 'stream', invocation },
  ];
  Object.defineProperty(Remote.prototype, REMOTE_METHODS, { value: { version: 1, methods } });

  hook.start(() => ctx.provide(SERVICE, new Remote()));
}
