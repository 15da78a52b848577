/** The extension's pill and panel for a browser that has no extension. The hub runs here, in the page. */
import { mountInPage } from '../../components/page/mount.tsx';
import { createHubClient } from '../../lib/hub/client.ts';
import { createHub } from '../../lib/hub/index.ts';
import { MASTER_SWITCH } from '../../lib/messages/page-channel.ts';
import { answer } from '../../lib/messages/rpc.ts';
import { tabProcedures } from '../../lib/tab/procedures.ts';
import { startTab } from '../../lib/tab/tab.ts';
import { pagePlatform } from './platform.ts';

function start(script: Element) {
  const life = new AbortController();
  script.addEventListener('abort', () => life.abort());
  const hub = createHub(pagePlatform((request) => answer(procedures, request, undefined), life.signal));
  const caller = { origin: location.origin, tabId: 0 };
  const tab = startTab(
    createHubClient((request) => hub.answer(request, caller)),
    life.signal,
  );
  const procedures = tabProcedures(tab);
  hub.inbox.runPlans();
  const setEnabled = (on: boolean) =>
    hub.answer({ call: 'settings.switch', input: { name: MASTER_SWITCH, on } }, 'extension');
  mountInPage(tab, life.signal, setEnabled);
}

// The head script takes this one out of the page when the extension turns up.
if (document.currentScript?.isConnected) start(document.currentScript);
