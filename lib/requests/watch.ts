export const HEARTBEAT_MS = 60_000;
/** Of a host's sessions, this many of the newest are caught up on. */
export const WATCHED_SESSIONS = 1000;

/** How well a host is watched. */
export interface HostWatch {
  origin: string;
  /** When a tab last had a live link to it. */
  seenAt: number;
  hasTab: boolean;
  /** How many sessions could not be read. Absent while they are being read. */
  unread?: number;
}

/** A hidden tab's timers may run a minute late. */
export const isWatched = ({ hasTab, seenAt }: HostWatch, now: number) =>
  hasTab && now - seenAt < 2.5 * HEARTBEAT_MS;
