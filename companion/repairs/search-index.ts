import type { Scope } from '../../lib/util/scope.ts';
import type { Core } from '../core.ts';

interface SearchIndex {
  _ready: Promise<void> | undefined;
  _open(): Promise<void>;
}

/** D20: dsh remembers that its search index failed to open, so search stays dead until a restart. */
export function repairSearchIndex({ ctx, hook }: Core): void {
  const repair = hook('search-index');
  repair.set('not-needed');
  // Where this service exists the sidebar searches through it, and it opens its index again by itself.
  let scope: Scope | undefined;
  ctx.inject(['sessionSearch'], () => {
    scope?.end();
    repair.set('not-needed');
  });
  ctx.inject(['sessionQuery'], (query) =>
    repair.start(() => {
      if (ctx.get('sessionSearch')) return repair.set('not-needed');
      const methods: SearchIndex = Object.getPrototypeOf(query.sessionQuery);
      if (typeof methods._open !== 'function' || !('_ready' in query.sessionQuery))
        return repair.set('no-match');
      scope = repair.scopeIn(query);
      scope.wrap(methods, '_open', (open, _args, self) =>
        open().catch((error) => {
          (self as SearchIndex)._ready = undefined;
          repair.steppedIn();
          throw error;
        }),
      );
    }),
  );
}
