import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildDir } from '../../scripts/lib/paths.ts';
import { startInjector } from './injector.ts';
import { WINDOW } from './launcher.ts';
import { createTab, type Engine, elementExpression } from './tab.ts';
import { startWebDriver } from './webdriver.ts';

const BUILT_PAGE_SCRIPT = join(buildDir('safari'), 'content-scripts/page.js');
const ENTER_KEY = '\uE007';

export interface WebKitOptions {
  /** `true` for the Safari build's page script, or the path of another script. */
  pageScript: boolean | string;
}

/** Real WebKit (WebKitGTK). It proves the page script on Safari's engine, not Safari's extension support. */
export async function launchWebKit({ pageScript }: WebKitOptions): Promise<Engine> {
  const scriptPath = pageScript === true ? BUILT_PAGE_SCRIPT : pageScript;
  const script = scriptPath ? await readFile(scriptPath, 'utf8') : undefined;
  const driver = await startWebDriver();
  const injector = await startInjector(script);
  const address = `127.0.0.1:${injector.port}`;
  const proxy = { proxyType: 'manual', httpProxy: address, sslProxy: address };
  const { sessionId } = await driver.command<{ sessionId: string }>('POST', '/session', {
    capabilities: { alwaysMatch: { timeouts: { script: 120_000 }, proxy } },
  });
  const send = <Value>(method: string, path: string, body?: object) =>
    driver.command<Value>(method, `/session/${sessionId}${path}`, body);
  const execute = (expression: string) =>
    send('POST', '/execute/sync', { script: `return ${expression}`, args: [] });
  const element = async (selector: string) =>
    `/element/${Object.values((await execute(elementExpression(selector))) as object)[0]}`;

  // WebDriver has one current window, so the tabs' commands take turns.
  let queue: Promise<unknown> = Promise.resolve();
  function inWindow<Value>(handle: string, act: () => Promise<Value>): Promise<Value> {
    const result = queue.then(() => send('POST', '/window', { handle })).then(act);
    queue = result.catch(() => {});
    return result;
  }

  // The first window stays open and blank: closing the last one would end the session.
  const firstWindow = await send<string>('GET', '/window');

  return {
    async newTab(url) {
      // A new tab would be hidden, and paint no frames.
      const { handle } = await inWindow(firstWindow, () =>
        send<{ handle: string }>('POST', '/window/new', { type: 'window' }),
      );
      const inTab = async (act: () => Promise<unknown>) => void (await inWindow(handle, act));
      await inTab(() => send('POST', '/window/rect', WINDOW));
      const tab = createTab({
        run: (expression) => inWindow(handle, () => execute(expression)),
        goto: (url) => inTab(() => send('POST', '/url', { url })),
        click: (selector) => inTab(async () => send('POST', `${await element(selector)}/click`, {})),
        type: (selector, text) =>
          inTab(async () =>
            send('POST', `${await element(selector)}/value`, { text: text.replaceAll('\n', ENTER_KEY) }),
          ),
        screenshot: (path) =>
          inTab(async () => writeFile(path, await send<string>('GET', '/screenshot'), 'base64')),
        close: () => inTab(() => send('DELETE', '/window')),
      });
      if (url) await tab.goto(url);
      return tab;
    },
    async close() {
      try {
        await send('DELETE', '');
      } finally {
        await Promise.all([driver.stop(), injector.close()]);
      }
    },
  };
}
