import startPage from 'virtual:start-page';
import { defineContentScript } from 'wxt/utils/define-content-script';
import { LOOPBACK_MATCHES } from '../lib/browser/matches.ts';
import { whenDsh } from '../lib/dsh/detect.ts';
import { declineOffers } from '../lib/page/handshake.ts';

export default defineContentScript({
  matches: LOOPBACK_MATCHES,
  runAt: 'document_start',
  world: 'MAIN',
  main() {
    declineOffers();
    whenDsh(startPage);
  },
});
