import { WATCHED_SESSIONS } from './watch.ts';

/** What the inbox keeps, so that a page that poses as dsh cannot fill the disk. The oldest goes first. */
export const INBOX_LIMITS = {
  hosts: 50,
  openPerHost: 500,
  closedPerHost: 5000,
  closedInAll: 20_000,
  sessionsPerHost: 2 * WATCHED_SESSIONS,
};
