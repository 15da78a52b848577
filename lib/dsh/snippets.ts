import { INSTALL_COMMAND } from '../companion/names.ts';
import type { SnippetId } from '../doctor/findings.ts';
import { HEARTBEAT_PATCH } from './causes.ts';

/** dsh's default. Behind a proxy, a page cannot know where dsh listens. */
export const UPSTREAM = '127.0.0.1:3080';

export interface Snippet {
  /** The program or the file that takes it. */
  where: string;
  text: string;
}

const shellWord = (word: string) => (/^[\w.:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const nginxLines = (prefix: string) => `location ${prefix} {
  proxy_pass http://${UPSTREAM}${prefix === '/' ? '' : '/'};
  proxy_http_version 1.1;
  proxy_set_header Host $http_host;
  proxy_set_header Upgrade $http_upgrade;
  proxy_set_header Connection $http_connection;
  proxy_read_timeout 1d;
  proxy_buffering off;
}`;

const caddyLines = (prefix: string) =>
  prefix === '/' ? `reverse_proxy ${UPSTREAM}` : `handle_path ${prefix}* {\n  reverse_proxy ${UPSTREAM}\n}`;

/** What a user pastes to mend the dsh at `baseUrl`. */
export function snippetsFor(baseUrl: string): Record<SnippetId, Snippet> {
  const { host, hostname, pathname } = new URL(baseUrl);
  // A page chooses its own path, and these lines end up in a server's configuration.
  const prefix = /^[\w./~-]+$/.test(pathname) ? pathname : '/';
  return {
    start: { where: 'shell', text: 'dsh web' },
    'trusted-host': { where: 'shell', text: `dsh web --trusted-host ${shellWord(host)}` },
    nginx: { where: 'nginx', text: nginxLines(prefix) },
    caddy: { where: 'Caddyfile', text: caddyLines(prefix) },
    heartbeat: { where: '$DSH_HOME/profiles/web/cordis.patch.yml', text: HEARTBEAT_PATCH },
    tunnel: { where: 'shell', text: `ssh -N -L 3080:${UPSTREAM} -- ${shellWord(hostname)}` },
    companion: { where: 'shell', text: INSTALL_COMMAND },
  };
}
