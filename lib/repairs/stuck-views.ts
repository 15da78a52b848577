import { type BusyView, busyViews } from '../dsh/busy-views.ts';
import { OWN_CODES } from '../dsh/causes.ts';
import { defineText } from '../i18n/text.ts';
import { messageOf } from '../util/async.ts';
import { AT_EASE_MS, defineRepair, NO_CLIENT } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Stuck lists and settings',
    fixes: 'A list or a settings page keeps loading or saving for ever.',
  },
  zh: { name: '列表或设置卡住', fixes: '列表或设置页一直处于载入或保存状态。' },
});

const LOOK_MS = 500;
/** Still busy this long after a throw that nothing caught: the throw was this view's. */
const AFTER_THROW_MS = 1000;
/** Past dsh's own limit for a call, so whatever was going to end the busy state is gone. */
const TOO_LONG_MS = 35_000;
const MAX_RELOADS = 2;
/** Reloads are counted afresh after this long. */
const FORGET_MS = 60_000;

/**
 * D9 to D19 are one fault: a busy state that outlives a throw or a superseded call. Each view in the table is
 * watched for that, released into its error state, loaded again if that is safe, and else reported.
 */
export const stuckViews = defineRepair({
  id: 'stuck-views',

  detect: ({ client, link }) => (client ? { target: { client, link } } : NO_CLIENT),

  apply({ client, link }, run) {
    let busySince = new Map<string, number>();
    const reloads = new Map<string, { count: number; at: number }>();
    let thrown = { at: Number.NEGATIVE_INFINITY, message: '' };
    const noteThrow = (error: unknown) => {
      thrown = { at: Date.now(), message: messageOf(error) };
      // Not at once, or a reload that throws would use up the next within milliseconds.
      run.after(LOOK_MS, look);
    };
    run.listen(window, 'unhandledrejection', (event) => noteThrow((event as PromiseRejectionEvent).reason));

    // While a request is under way, a throw may be anyone's and the view merely slow.
    let requests = 0;
    run.wrap(globalThis, 'fetch', (proceed) => {
      const response = proceed();
      const settled = () => --requests || run.after(LOOK_MS, look);
      requests++;
      response.then(settled, settled);
      return response;
    });

    const unstick = (view: BusyView, message: string) => {
      const reload = () => view.reload?.().catch(noteThrow);
      const earlier = reloads.get(view.name);
      const count = earlier && Date.now() - earlier.at < FORGET_MS ? earlier.count : 0;
      run.steppedIn();
      view.release?.({ code: OWN_CODES.fromPage, message });
      if (view.reload && count < MAX_RELOADS) {
        reloads.set(view.name, { count: count + 1, at: Date.now() });
        reload();
      } else if (!view.showsCause) {
        run.notify({ kind: 'view-failed', code: view.name, message }, view.reload && reload);
      }
    };

    let lookedAt = 0;
    const look = run.poll(() => {
      const now = Date.now();
      // A view that is found late, on a busy page or after an outage, may have thrown at any time since the last look.
      if (thrown.at > lookedAt) thrown.at = Math.max(thrown.at, now - LOOK_MS);
      if (link.state === 'live') lookedAt = now;
      const stillBusy = new Map<string, number>();
      for (const view of link.state === 'live' ? busyViews(client) : []) {
        const since = busySince.get(view.name) ?? now - LOOK_MS;
        const threw = thrown.at >= since;
        const isOver =
          view.pending === undefined
            ? threw && now - thrown.at >= AFTER_THROW_MS && requests === 0
            : !view.pending;
        if (since > now || !(isOver || now - since > TOO_LONG_MS)) {
          stillBusy.set(view.name, since);
          continue;
        }
        // A call that is known to be under way may yet be answered, and dsh would drop that answer for a new call's.
        if (view.pending) view.release = view.reload = undefined;
        unstick(view, threw ? thrown.message : 'The request has had no result.');
        // One that cannot be released is reported once.
        if (!view.release) stillBusy.set(view.name, Number.POSITIVE_INFINITY);
      }
      busySince = stillBusy;
      return stillBusy.size > 0 || link.state !== 'live' ? LOOK_MS : AT_EASE_MS;
    });
  },
});
