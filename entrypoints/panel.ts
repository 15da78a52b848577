import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { mountInPage } from '../components/page/mount.tsx';
import { claimPage } from '../lib/browser/lifetime.ts';
import { connectToHub, serveHub } from '../lib/browser/messaging.ts';
import { tabProcedures } from '../lib/tab/procedures.ts';
import { startTab } from '../lib/tab/tab.ts';

/** Injected, outside the page's world, into a page that is dsh. */
export default defineUnlistedScript(() => {
  const lifetime = claimPage();
  if (!lifetime) return;
  const tab = startTab(connectToHub(), lifetime);
  serveHub(tabProcedures(tab), location.origin);
  mountInPage(tab, lifetime);
});
