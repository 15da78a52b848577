import { parseArgs } from 'node:util';
import { BROWSERS, type BrowserName } from '../../testbed/browsers/index.ts';

const USAGE =
  'Usage: npm start -- [url | host:port | port | --dsh <launcher | version>] [--browser chrome|firefox]';

export interface StartOptions {
  url?: URL;
  /** The release to run the demo on, as `resolveDsh` takes it. */
  dsh?: string;
  browser: BrowserName;
}

/** Full-width characters become plain ones. Letter case stays, because a login token depends on it. */
const tidy = (typed: string) => typed.normalize('NFKC').trim();

function browserNamed(typed: string) {
  const name = tidy(typed).toLowerCase().replace('chromium', 'chrome');
  return BROWSERS.find((known) => known === name);
}

function parseAddress(typed: string): URL {
  const address = tidy(typed).replace(/^:?(\d+)(?=$|[/?])/, '127.0.0.1:$1');
  const url = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`"${typed}" is not an http address or a port.\n${USAGE}`);
  return url;
}

/** `npmTookBrowser`: without `--`, npm reads `--browser` as its own option and passes on no value. */
export function parseStartOptions(args: string[], npmTookBrowser = false): StartOptions {
  const { values, positionals } = parseArgs({
    args: args.map((arg) => arg.replace(/^--[^=]+/, (flag) => flag.toLowerCase())),
    options: { browser: { type: 'string' }, dsh: { type: 'string' } },
    allowPositionals: true,
  });
  const typedBrowser = values.browser ?? positionals.find(browserNamed);
  if (!typedBrowser && npmTookBrowser)
    throw new Error(`npm kept --browser for itself. Put -- before it.\n${USAGE}`);
  const browser = browserNamed(typedBrowser ?? 'chrome');
  if (!browser) throw new Error(`"${typedBrowser}" is not a browser that this command can open.\n${USAGE}`);
  const [address, ...extra] = positionals.filter((word) => !browserNamed(word));
  if (extra.length > 0) throw new Error(`Give one address at most.\n${USAGE}`);
  if (address !== undefined && values.dsh !== undefined)
    throw new Error(`--dsh starts a demo, so it takes no address.\n${USAGE}`);
  return { browser, dsh: values.dsh, url: address === undefined ? undefined : parseAddress(address) };
}
