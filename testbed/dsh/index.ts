import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Route } from '../../lib/requests/turn.ts';
import type { TestHost } from '../host.ts';
import { startProvider } from '../provider/server.ts';
import { readDefaultRoute, readSettings, updateSettings } from './commands.ts';
import { currentDriver } from './current.ts';
import { legacyDriver } from './legacy.ts';
import { runDsh, serveDsh } from './process.ts';
import type { Driver } from './rpc.ts';

export interface DshOptions {
  /** Names admitted besides loopback, as `--trusted-host` takes them. */
  trustedHosts?: string[];
  /** Paths of plugin tarballs. */
  plugins?: string[];
  /** Keeps dsh's five retries, a few milliseconds apart. dsh then waits out no Retry-After. */
  fastRetries?: boolean;
}

export interface Dsh extends TestHost {
  /** The route of new sessions when the host started. */
  defaultRoute: Route;
  home: string;
  workspace: string;
  readonly pid: number;
  /** Runs `dsh plugin --profile web` with these arguments. */
  plugin(...args: string[]): Promise<void>;
  /** Replaces the web profile's patch rows. From 0.1.7 those include the user's settings. */
  patchProfile(...rows: object[]): Promise<void>;
}

/** The acknowledged first-run notice, by the settings namespace that a release keeps it in. */
const WELCOME_NOTICE_VERSIONS = { 'ui-onboarding': '2026-08-13.1', 'ui-settings-general': '2026-09-28.1' };
const FAST_RETRY_POLICY = { mode: 'normal', backoff: { initialDelayMs: 5, maxDelayMs: 20 } };

async function configure(driver: Driver, fastRetries: boolean | undefined): Promise<void> {
  for (const [ns, welcomeNoticeVersion] of Object.entries(WELCOME_NOTICE_VERSIONS)) {
    if (await readSettings(driver, ns)) await updateSettings(driver, ns, { welcomeNoticeVersion });
  }
  if (fastRetries) await updateSettings(driver, 'llm-deepseek', { retryPolicy: FAST_RETRY_POLICY });
}

/** Real dsh on a free loopback port, in a scratch home, with a scripted provider of its own. */
export async function startDsh({
  trustedHosts = [],
  plugins = [],
  fastRetries,
}: DshOptions = {}): Promise<Dsh> {
  const scratch = await mkdtemp(join(tmpdir(), 'lifeline-dsh-'));
  const [home, workspace, temp] = [join(scratch, 'home'), join(scratch, 'storefront'), join(scratch, 'tmp')];
  const provider = await startProvider();
  const sandbox = { home, temp, providerUrl: provider.url };
  const serve = (port: string) =>
    serveDsh(sandbox, ['--port', port, ...trustedHosts.flatMap((name) => ['--trusted-host', name])]);
  const plugin = (...args: string[]) => runDsh(sandbox, ['plugin', '--profile', 'web', ...args]);
  let stopWeb: (() => Promise<void>) | undefined;
  const cleanUp = async () => {
    await stopWeb?.();
    await provider.close();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  };

  try {
    await Promise.all([home, workspace, temp].map((folder) => mkdir(folder)));
    for (const tarball of plugins) await plugin('add', resolve(tarball));
    let web = await serve('0');
    stopWeb = () => web.stop();
    // Only hosts on the current wire print a login token.
    const driver = web.url.searchParams.has('token')
      ? await currentDriver(web.url, workspace)
      : legacyDriver(web.url.origin, workspace);
    await configure(driver, fastRetries);
    return {
      ...driver,
      defaultRoute: await readDefaultRoute(driver),
      home,
      workspace,
      provider,
      plugin,
      // JSON is YAML too.
      patchProfile: (...rows) => writeFile(join(home, 'profiles/web/cordis.patch.yml'), JSON.stringify(rows)),
      get pid() {
        return web.pid;
      },
      port: Number(web.url.port),
      get entryPath() {
        return web.url.pathname + web.url.search;
      },
      stop: () => web.stop(),
      async start() {
        web = await serve(web.url.port);
      },
      close: cleanUp,
    };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
