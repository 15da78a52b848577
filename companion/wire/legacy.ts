import { LEGACY_EVENT, LOOPBACK_CHANNEL, NAMESPACE, PACKAGE_NAME } from '../../lib/companion/names.ts';
import type { Core } from '../core.ts';
import type { Hook } from '../hooks.ts';
import type { Api } from './api.ts';

const NOT_FROM_HERE = { error: 'This dsh takes settings only from a page on its own computer.' };

/** dsh 0.1.0 and 0.1.1: two channels behind dsh's own fence, and snapshots on a forwarded event. */
export function serveLegacy({ ctx, lifetime }: Core, api: Api, hook: Hook): void {
  ctx.inject(['apiProxy', 'connection', 'webServer'], (web) =>
    hook.start(() => {
      const serve = (channel: string, authority: 'trusted-host' | 'loopback') =>
        web.connection.rpc.handle(
          `/${channel}`,
          async (_endpoint, request) => {
            const isRefused = authority !== 'loopback' && Object(request).call === 'configure';
            return { ok: true, value: isRefused ? NOT_FROM_HERE : await api.answer(request) };
          },
          { authority },
        );
      serve(NAMESPACE, 'trusted-host');
      serve(LOOPBACK_CHANNEL, 'loopback');

      const scope = hook.scopeIn(web);
      const push = (snapshot: unknown) => ctx.emit(LEGACY_EVENT, { requestId: PACKAGE_NAME, snapshot });
      scope.on(api.updated, () => push(api.snapshot()));
      lifetime.addEventListener('abort', () => hook.attempt(() => push(null)));
    }),
  );
}
