import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, REMOTE_NAME } from './net.ts';
import { poll } from './poll.ts';
import { findOrInstall } from './programs.ts';

const TEMP_PATHS = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
const SELF_SIGN = `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=${REMOTE_NAME}`;

/** Real nginx on a loopback port. `serve` starts it anew with these lines in its one `server` block. */
export async function createNginx({ https = false } = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'lifeline-nginx-'));
  const port = await freePort();
  if (https) execFileSync('openssl', SELF_SIGN.split(' '), { cwd: folder, stdio: 'ignore' });
  let stop = async () => {};

  const configuration = (lines: string) => `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${TEMP_PATHS.map((name) => `${name}_temp_path ${name};`).join(' ')}
      server {
        listen 127.0.0.1:${port}${https ? ' ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem' : ''};
        ${lines}
      }
    }`;
  const accepts = async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    return socket.destroy();
  };

  return {
    port,
    async serve(lines: string) {
      await stop();
      await writeFile(join(folder, 'nginx.conf'), configuration(lines));
      const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'];
      const child = spawn(findOrInstall('nginx'), args, { stdio: ['ignore', 'ignore', 'inherit'] });
      const exited = once(child, 'exit');
      stop = async () => {
        child.kill();
        await exited;
      };
      await poll('nginx to listen', accepts);
    },
    async close() {
      await stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
