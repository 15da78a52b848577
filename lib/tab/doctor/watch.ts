import { type ReadonlySignal, signal } from '@preact/signals';
import { diagnose } from '../../doctor/diagnose.ts';
import { hasTimedOut } from '../../doctor/examine.ts';
import type { Finding } from '../../doctor/findings.ts';
import { readBoot } from '../../dsh/boot-page.ts';
import { poll } from '../../util/poll.ts';
import type { Tab } from '../tab.ts';
import { examineTab } from './procedures.ts';

const LOOK_MS = 500;
/** dsh should be up this long after its page began. That it is merely slow is said only after `slow`. */
const START_MS = { checked: 4000, slow: 20_000 };
/** Nothing announces that the cause of an outage has changed, say from a stopped host to an expired login. */
const RECHECK_MS = 15_000;
/** A socket that opens and carries nothing is replaced again and again, and the link is never down. */
const FLAPPING = { losses: 3, withinMs: 60_000 };

/** Why dsh is not up, found without being asked. Nothing while it is up, and then the host gets no request. */
export function watchForTrouble(tab: Tab, lifetime: AbortSignal): ReadonlySignal<Finding | undefined> {
  const cause = signal<Finding | undefined>(undefined);
  let hasStarted = false;
  let checked: { trouble: string; at: number } | undefined;
  let lostAt: number[] = [];

  /** A name for what is wrong, which changes when a new check is due. */
  const trouble = () => {
    const status = tab.page.status.peek();
    if (!status || status.late) return;
    const boot = hasStarted ? 'started' : readBoot(document).state;
    hasStarted = boot === 'started';
    const isStarting = !hasStarted || (status.link === 'connecting' && status.wire !== undefined);
    // A live socket shows that the host answers, and checks would only slow the start further.
    const isOverdue =
      isStarting && performance.now() > (status.link === 'live' ? START_MS.slow : START_MS.checked);
    const isFlapping = lostAt.filter((at) => Date.now() - at < FLAPPING.withinMs).length === FLAPPING.losses;
    if (boot === 'failed' || status.link === 'down' || isOverdue || isFlapping)
      return `${boot} ${navigator.onLine}`;
  };

  const examine = async (now: string | undefined) => {
    if (!now) {
      cause.value = checked = undefined;
      return;
    }
    if (now === checked?.trouble && (document.hidden || Date.now() - checked.at < RECHECK_MS)) return;
    const check = { trouble: now, at: Date.now() };
    checked = check;
    const evidence = await examineTab(tab);
    const first = diagnose(evidence).findings[0];
    if (checked !== check || !trouble()) return;
    // On a busy machine a check can time out on a healthy host.
    const isInconclusive = first?.id === 'not-started' || hasTimedOut(evidence);
    const isEarly = isInconclusive && performance.now() < START_MS.slow && tab.page.link.peek() !== 'down';
    cause.value = first?.severity === 'failed' && !isEarly ? first : undefined;
  };

  const look = poll(() => {
    const now = trouble();
    examine(now);
    // Once dsh is up, only a change of the link can bring trouble.
    const isWell = !now && tab.page.isLive.peek() && (hasStarted || tab.page.status.peek()?.late);
    return isWell ? undefined : LOOK_MS;
  }, lifetime);
  const stop = tab.page.link.subscribe((link) => {
    if (link === 'reconnecting') lostAt = [...lostAt, Date.now()].slice(-FLAPPING.losses);
    look();
  });
  lifetime.addEventListener('abort', stop);
  return cause;
}
