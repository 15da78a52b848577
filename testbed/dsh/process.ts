import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, ROOT } from '../../scripts/lib/paths.ts';
import { dshBin } from './install.ts';

export interface Sandbox {
  home: string;
  /** dsh leaves folders behind in the temp folder, so it gets one of its own. */
  temp: string;
  providerUrl: string;
}

export interface WebProcess {
  /** As dsh printed it, with the login token where it has one. */
  url: URL;
  pid: number;
  stop(): Promise<void>;
}

function environment({ home, temp, providerUrl }: Sandbox) {
  // The user's own dsh settings and keys must not reach this dsh.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DSH|DEEPSEEK)_|_API_KEY$/.test(name));
  return {
    ...Object.fromEntries(inherited),
    // `dsh plugin` looks for pnpm on PATH.
    PATH: [dirname(process.execPath), join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
    NODE_COMPILE_CACHE: join(CACHE, 'compiled'),
    TMPDIR: temp,
    TEMP: temp,
    DSH_HOME: home,
    DSH_AGENTS_HOME: join(home, 'agents'),
    DSH_TELEMETRY_DISABLED: '1',
    DSH_TELEMETRY_OTLP_URL: providerUrl,
    DSH_PRODUCT_ANALYTICS_OTLP_URL: providerUrl,
    DEEPSEEK_API_KEY: 'sk-scripted',
    DEEPSEEK_BASE_URL: providerUrl,
    DEEPSEEK_SEARCH_BASE_URL: providerUrl,
  };
}

const createCommand = (bin: string, args: string[]): [string, string[]] =>
  /\.[cm]?js$/.test(bin) ? [process.execPath, [bin, ...args]] : [bin, args];

export async function readDshVersion(bin = dshBin()): Promise<string> {
  const { stdout } = await promisify(execFile)(...createCommand(bin, ['--version']));
  const version = /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0];
  if (!version) throw new Error(`${bin} --version printed no version.`);
  return version;
}

function spawnDsh(sandbox: Sandbox, args: string[], extraEnvironment = {}) {
  const options = { cwd: sandbox.home, env: { ...environment(sandbox), ...extraEnvironment } };
  const child = spawn(...createCommand(dshBin(), args), options);
  child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const kill = () => child.kill();
  process.once('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));
  const failure = () => new Error(`dsh ${args.join(' ')} ended with ${child.exitCode}:\n${output}`);
  return { child, exited, failure, output: () => output };
}

/** Runs one dsh command to its end. */
export async function runDsh(sandbox: Sandbox, args: string[]): Promise<void> {
  const { exited, failure } = spawnDsh(sandbox, args);
  const [code] = await exited;
  if (code !== 0) throw failure();
}

/** Runs `dsh web` and resolves when it listens. */
export async function serveDsh(sandbox: Sandbox, args: string[]): Promise<WebProcess> {
  // The provider refuses CONNECT, so neither dsh nor a plugin reaches an outside address.
  const proxy = { HTTPS_PROXY: sandbox.providerUrl, https_proxy: sandbox.providerUrl };
  const { child, exited, failure, output } = spawnDsh(sandbox, ['web', '--no-open', ...args], proxy);
  const url = await new Promise<URL>((resolve, reject) => {
    child.stdout.on('data', () => {
      const printed = /dsh web: (http\S+)\s/.exec(output())?.[1];
      if (printed) resolve(new URL(printed));
    });
    exited.then(() => reject(failure()), reject);
  });
  return {
    url,
    pid: child.pid as number,
    async stop() {
      child.kill();
      await exited;
    },
  };
}
