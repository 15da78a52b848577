import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort, loopback } from '../net.ts';
import { poll } from '../poll.ts';
import { findOrInstall } from '../programs.ts';

/** Ends its own process group (display, driver and browser) once stdin closes, as it does if we are killed. */
const UNTIL_STDIN_ENDS = '"$0" "$@" & read -r _; kill 0';

/** WebKitGTK's WebDriver server, on a virtual display because it has no headless mode. */
export async function startWebDriver() {
  findOrInstall('xauth');
  const port = await freePort();
  const driver = [
    '-a',
    '-s',
    '-screen 0 1440x1080x24',
    findOrInstall('webkit'),
    `--port=${port}`,
    '--host=127.0.0.1',
  ];
  const child = spawn('sh', ['-c', UNTIL_STDIN_ENDS, findOrInstall('xvfb'), ...driver], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(child, 'exit');

  async function command<Value>(method: string, path: string, body?: object): Promise<Value> {
    const response = await fetch(loopback(port) + path, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }

  await poll('WebKitWebDriver to listen', () => command('GET', '/status'));
  return {
    command,
    async stop() {
      child.stdin.end();
      await exited;
    },
  };
}
