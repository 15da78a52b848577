import type { Cause } from './client.ts';

/** The codes under which our own repairs end a history load. dsh shows them as it shows the host's. */
export const OWN_CODES = {
  fromPage: 'lifeline/client-error',
  noAnswer: 'lifeline/no-answer',
  tooLarge: 'lifeline/history-too-large',
} as const;

/** The lines of the web profile's `cordis.patch.yml` that slow the gateway's heartbeat. */
export const HEARTBEAT_PATCH = '- id: typert-gateway\n  config:\n    websocketHeartbeatIntervalMs: 30000';

export type HistoryFault = keyof typeof OWN_CODES | 'gone' | 'inTransit' | 'fromHost';

/** dsh's client files its own transport errors under the host's code `internal`, so only the words tell. */
const TRANSPORT = /abort|timed? ?out|fetch|network|load failed|transport failure|JSON|WebSocket/i;

export function historyFault({ code = '', message = '' }: Partial<Cause>): HistoryFault {
  const own = Object.entries(OWN_CODES).find(([, ownCode]) => ownCode === code);
  if (own) return own[0] as HistoryFault;
  if (code.endsWith('not-found')) return 'gone';
  return code.endsWith('internal') && TRANSPORT.test(message) && !/corrupt/i.test(message)
    ? 'inTransit'
    : 'fromHost';
}
