import { HISTORY_ENDPOINT } from '../dsh/current/frames.ts';
import { onEachMux } from '../dsh/current/mux.ts';
import { defineText } from '../i18n/text.ts';
import { gateDials } from '../link/dial-gate.ts';
import { HttpPool } from '../link/http-pool.ts';
import { watchLink } from '../link/watchdog.ts';
import { defineRepair, NO_WIRE } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Dead connection',
    fixes: 'Replies stop arriving after sleep or a network change, yet the page looks connected.',
  },
  zh: { name: '连接假死', fixes: '休眠或切换网络后收不到回复，页面却看似正常。' },
});

/** dsh has no timer on an open socket, so one that died in silence stays "connected" until a reload. */
export const deadLink = defineRepair({
  id: 'dead-link',

  detect: (page) => (page.link.wire ? { target: { page, wire: page.link.wire } } : NO_WIRE),

  apply({ page, wire }, run) {
    const { link } = page;
    const redial = wire.redialer(run, link, () => page.client);
    const pool = new HttpPool(run, link, () => watchdog.expectEvents());
    const openGate = gateDials(run, link, () => pool.isRefused(), redial);

    const watchdog = watchLink(run, link, {
      // Without the client there is no telling, and a check too many costs little.
      isBusy: () => page.client?.anyRunning ?? true,
      isReachable: () => pool.ping(),
      redial,
      startOver() {
        run.steppedIn();
        openGate();
        pool.flush();
        link.abandon();
        redial();
      },
    });

    onEachMux(run, link, (mux) => {
      // A probe behind a history frame may take as long as that frame. One sent just ahead of it may not.
      run.on(mux.opening, ({ endpoint }) => endpoint === HISTORY_ENDPOINT && watchdog.check());
      run.on(mux.liveness.historyCancelled, () => mux.liveness.probe());
    });
  },
});
