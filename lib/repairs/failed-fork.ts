import { defineText } from '../i18n/text.ts';
import { messageOf } from '../util/async.ts';
import { defineRepair, NO_CLIENT, noMatch } from './repair.ts';

export const text = defineText({
  en: { name: 'Silent fork failure', fixes: 'The fork button does nothing, and nothing says why.' },
  zh: { name: '分支失败无提示', fixes: '点击分支按钮没有反应，也没有任何提示。' },
});

interface Forking {
  fork(options: unknown): Promise<string>;
}

/** Where dsh reports the failure itself, its toast is drawn within this time. */
const DSH_RENDER_MS = 300;

const findAlerts = () => [...document.querySelectorAll('[role=alert]')];

/** D21. Most of dsh's fork buttons swallow a failure, so they seem dead. */
export const failedFork = defineRepair({
  id: 'failed-fork',

  detect({ client }) {
    if (!client) return NO_CLIENT;
    const sessions = client.service<Forking>('sessions', 'fork');
    return sessions
      ? { target: Object.getPrototypeOf(sessions) as Forking }
      : noMatch('The session client cannot fork.');
  },

  apply(prototype, run) {
    run.wrap(prototype, 'fork', (proceed) => {
      run.clearNotice();
      const forked = proceed();
      // No Try again: the fork may exist, and only its renaming have failed.
      forked.catch((error) => {
        const earlierAlerts = findAlerts();
        run.after(DSH_RENDER_MS, () => {
          if (findAlerts().some((alert) => !earlierAlerts.includes(alert))) return;
          run.steppedIn();
          run.notify({ kind: 'fork-failed', message: messageOf(error) });
        });
      });
      return forked;
    });
  },
});
