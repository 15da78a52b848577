import type { Scope } from '../util/scope.ts';
import type { Link } from './link.ts';

/** No event tells a page that the machine has woken. Only a late tick does. */
const TICK_MS = 250;
/** Silence after which the link is checked. It proves nothing by itself: a model can think for minutes. */
const QUIET_MS = { busy: 1500, idle: 12_000, hidden: 20_000 };
/** After a prompt or a wake, events are likely although no session is known to be running. */
const ALERT_MS = 10_000;
/** A gap between ticks that only sleep or a frozen tab explains, on a visible page. */
const SLEEP_MS = 5000;
/**
 * The longest gap between dials: short in the first minute of an outage that the user can see, and then just over
 * dsh's longest backoff. Some releases stop dialing, and all do so offline, even for a local host.
 */
const REDIAL_MS = { eager: 2000, patient: 15_000 };
const EAGER_MS = 60_000;
/** A dial gets this many times the patience for one round trip. */
const DIAL = { factor: 4, longestMs: 20_000 };
/** A tick this late means that the page was blocked, and may have a socket's `open` event waiting. */
const BLOCKED_MS = 2 * TICK_MS;

export interface WatchdogDuties {
  /** Whether the host is at work, so that events are due. */
  isBusy(): boolean;
  /** Whether the host answers over HTTP. */
  isReachable(): Promise<boolean>;
  /** Makes dsh dial now. */
  redial(): void;
  /** Drops every connection, and makes dsh dial now. */
  startOver(): void;
}

export interface Watchdog {
  /** Watches closely for a while. */
  expectEvents(): void;
  check(): void;
}

/** Notices a link that is open, or opening, and carries nothing. */
export function watchLink(scope: Scope, link: Link, duties: WatchdogDuties): Watchdog {
  let checkedAt = 0;
  let tickedAt = Date.now();
  let dialedAt = tickedAt;
  let lostAt = tickedAt;
  let alertUntil = 0;
  let checking: unknown;

  const giveUp = () => {
    duties.startOver();
    link.patience.strike();
  };

  const check = scope.guard(async () => {
    const { carrier } = link;
    if (link.state !== 'live' || !carrier || checking === carrier) return;
    checking = carrier;
    const startedAt = Date.now();
    const verdict = await carrier.check();
    const dead =
      verdict === 'dead' ||
      (verdict === 'unknown' && !(await duties.isReachable()) && carrier.socket.heardAt <= startedAt);
    if (checking === carrier) checking = undefined;
    checkedAt = startedAt;
    if (scope.signal.aborted || !carrier.socket.isOpen) return;
    if (dead) giveUp();
    else link.patience.forgive();
  });

  const expectEvents = () => {
    alertUntil = Date.now() + ALERT_MS;
  };

  const hasDialedFor = (ms: number) =>
    link.sockets.some((socket) => socket.isDialing && Date.now() - socket.dialedAt >= ms);

  /** The first dial competes with dsh's own start-up for the page and the network, and has no round trip to go by. */
  const getDialTimeoutMs = () =>
    link.hasBeenLive ? Math.min(DIAL.factor * link.patience.ms, DIAL.longestMs) : DIAL.longestMs;

  const redialIfIdle = () => {
    if (link.state === 'live' || hasDialedFor(0)) return;
    dialedAt = Date.now();
    duties.redial();
  };

  const wake = () => {
    if (document.hidden) return;
    expectEvents();
    // What went wrong on the old network says nothing of the new one.
    link.patience.forgive();
    // dsh may be waiting for a dial, or for a call, that went out on the old network.
    if (link.state !== 'live' && (hasDialedFor(link.patience.ms) || !hasDialedFor(0))) duties.startOver();
    check();
  };

  const isCheckDue = (now: number) => {
    const quiet = now - Math.max(link.carrier?.socket.heardAt ?? now, checkedAt);
    if (document.hidden) return quiet >= QUIET_MS.hidden;
    return quiet >= QUIET_MS.idle || (quiet >= QUIET_MS.busy && (now < alertUntil || duties.isBusy()));
  };

  const isRedialDue = (now: number) =>
    now - dialedAt > (now - lostAt < EAGER_MS && !document.hidden ? REDIAL_MS.eager : REDIAL_MS.patient);

  scope.poll(() => {
    const now = Date.now();
    const slept = now - tickedAt > SLEEP_MS;
    const wasBlocked = now - tickedAt > BLOCKED_MS && !document.hidden;
    tickedAt = now;
    if (slept && !document.hidden && link.hasBeenLive) wake();
    else if (link.state === 'live') isCheckDue(now) && check();
    else if (hasDialedFor(getDialTimeoutMs())) wasBlocked || giveUp();
    else if (isRedialDue(now)) redialIfIdle();
    return TICK_MS;
  });
  scope.on(link.dialed, () => {
    dialedAt = Date.now();
  });
  scope.on(link.stateChanged, (state) => {
    // The new link clears the record of the old ones as soon as it passes a check.
    if (state === 'live' && link.patience.hasStrikes) scope.after(0, check);
    if (state !== 'reconnecting') return;
    lostAt = Date.now();
    // dsh waits before its first dial too. That is of use only to a link that keeps dropping.
    if (lostAt - dialedAt > REDIAL_MS.eager) scope.after(0, redialIfIdle);
  });
  scope.listen(document, 'visibilitychange', wake);
  scope.listen(window, 'online', wake);
  scope.listen(window, 'offline', expectEvents);
  scope.listen(window, 'pageshow', (event) => (event as PageTransitionEvent).persisted && wake());
  return { expectEvents, check };
}
