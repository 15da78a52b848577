import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { PROTOCOL, SIGN } from '../../lib/companion/names.ts';
import type { Core } from '../core.ts';
import { ASSETS, HEAD_SCRIPT } from './assets.ts';

const HEAD_TAG = /<head(\s[^>]*)?>/i;

/** Puts the companion's sign and the page script first in dsh's page, and serves what that script loads. */
export function servePage({ ctx, folder, hook }: Core): void {
  const serving = hook('page');
  ctx.inject(['webServer'], (web) =>
    serving.start(() => {
      serving.set('unverified');
      const script = serving.attempt(() => readFileSync(join(folder, HEAD_SCRIPT), 'utf8'));
      const markup = `<meta name="${SIGN}" content="${PROTOCOL}">${script ? `<script>${script}</script>` : ''}`;
      const inject = (html: string) => {
        if (serving.status.state !== 'failed') serving.set(HEAD_TAG.test(html) ? 'active' : 'no-match');
        return html.replace(HEAD_TAG, (tag) => tag + markup);
      };
      // dsh's own taps also write at the start of <head>, so ours has to be the last one, whenever they come.
      let untap = web.webServer.tapIndex(inject);
      web.effect(() => () => untap());
      web.on('internal/service', () =>
        serving.attempt(() => {
          untap();
          untap = web.webServer.tapIndex(inject);
        }),
      );

      for (const path of Object.values(ASSETS)) {
        const source = readFileSync(join(folder, path));
        const zipped = gzipSync(source);
        web.effect(() =>
          web.webServer.register({
            kind: 'exact',
            path: `/${path}`,
            handler({ headers }, response) {
              const takesZip = /\bgzip\b/.test(headers['accept-encoding'] ?? '');
              response.writeHead(200, {
                'content-type': 'text/javascript; charset=utf-8',
                // The page asks with the build's hash in the query.
                'cache-control': 'private, max-age=31536000, immutable',
                vary: 'accept-encoding',
                ...(takesZip && { 'content-encoding': 'gzip' }),
              });
              response.end(takesZip ? zipped : source);
            },
          }),
        );
      }
    }),
  );
}
