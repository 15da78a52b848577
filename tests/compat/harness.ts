import { afterAll, afterEach, beforeAll } from 'vitest';
import { COMPANION_TARBALL } from '../../scripts/lib/paths.ts';
import { startInjector } from '../../testbed/browsers/injector.ts';
import { elementExpression } from '../../testbed/browsers/tab.ts';
import { listSessions } from '../../testbed/dsh/commands.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import * as ui from '../../testbed/dsh/ui.ts';
import { type FaultProxy, startProxy } from '../../testbed/proxy.ts';
import { configureModels, connectTo } from '../support/companion.ts';
import { sessionWith } from '../support/page.ts';
import { useEngine } from '../support/stage.ts';
import { installPageFaults } from './page-faults.ts';

export const ENGINE = process.env.COMPAT_ENGINE ?? 'chrome';
/** WebKitGTK loads no extension, so there Lifeline is the copy that the companion serves. */
export const HAS_EXTENSION = ENGINE !== 'webkit';

/** Real dsh for one test file, behind the injector of `installPageFaults`. */
export async function startHost({ hasCompanion }) {
  const dsh = await startDsh({ fastRetries: true, plugins: hasCompanion ? [COMPANION_TARBALL] : [] });
  const injector = await startInjector(`(${installPageFaults})()`, dsh.port);
  await configureModels(dsh);
  const companion = hasCompanion ? await connectTo(dsh) : undefined;
  afterAll(async () => {
    companion?.close();
    await injector.close();
    await dsh.close();
  });
  return Object.assign(dsh, { companion, injectorPort: injector.port });
}

/** A host on which Lifeline runs with nothing held, as the extension does alone. */
export async function startHostWithoutHolds() {
  const host = await startHost({ hasCompanion: !HAS_EXTENSION });
  await host.companion?.call('configure', { hold: false });
  return host;
}

/** One browser and one fault proxy for the enclosing suite, so that dsh's bundles are cached. */
export function usePages(host, { extension = HAS_EXTENSION } = {}) {
  const browser = useEngine(ENGINE, { extension });
  let proxy: FaultProxy;
  beforeAll(async () => {
    proxy = await startProxy(host.injectorPort);
    return proxy.close;
  });
  afterEach(async () => {
    proxy.heal();
    for (const row of await listSessions(host))
      if (row.running) await host.cancel(row.sessionId).catch(() => {});
  });
  return {
    browser,
    /** Starts to load a session with the faults in `plan`. */
    async load(sessionId, plan = {}) {
      const tab = await browser.newTab();
      await ui.rememberSession(tab, sessionId, proxy.origin);
      await tab.evaluate((plan) => sessionStorage.setItem('plan', plan), JSON.stringify(plan));
      await tab.goto(proxy.origin + host.entryPath);
      return { tab, proxy, sessionId };
    },
    /** Shows a new session that has one finished turn. */
    async show(plan?) {
      const page = await this.load(await sessionWith(host, 'An earlier answer'), plan);
      await ui.waitForText(page.tab, 'An earlier answer');
      return page;
    },
  };
}

export const setPlan = (tab, plan) => tab.evaluate((plan) => void Object.assign(pageFaults.plan, plan), plan);

/** A property of the first element that `selector` matches, or `null`. */
export const readProperty = (tab, selector, property = 'textContent') =>
  tab.evaluate(`() => ${elementExpression(selector)}?.${property} ?? null`);

export const findCard = (sessionId, part = '') =>
  `#dsh-lifeline-panel >>> [data-card="${sessionId}"] ${part}`.trim();
export const findAction = (sessionId, name) => findCard(sessionId, `[data-action=${name}]`);
