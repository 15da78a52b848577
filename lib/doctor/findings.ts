export type Layer = 'browser' | 'network' | 'access' | 'dsh' | 'companion';

/** A note is good to know, and no fault. */
export type Severity = 'failed' | 'degraded' | 'note';

export type SnippetId = 'start' | 'trusted-host' | 'nginx' | 'caddy' | 'heartbeat' | 'tunnel' | 'companion';

type Cause = readonly [Layer, Severity, ...SnippetId[]];

/** Every cause that the doctor knows, with what to paste. One that can cause another comes before it. */
export const CAUSES = {
  offline: ['browser', 'failed'],
  'host-down': ['network', 'failed', 'start'],
  'http-blocked': ['network', 'failed'],
  'bad-gateway': ['network', 'failed', 'start', 'nginx', 'caddy'],
  'login-page': ['network', 'failed'],
  'login-needed': ['access', 'failed'],
  'untrusted-host': ['access', 'failed', 'trusted-host'],
  'origin-mismatch': ['access', 'failed', 'nginx', 'caddy', 'trusted-host'],
  'api-not-forwarded': ['network', 'failed', 'nginx', 'caddy'],
  'upgrade-stripped': ['network', 'failed', 'nginx', 'caddy'],
  'socket-silent': ['network', 'failed', 'nginx', 'caddy'],
  'not-dsh': ['dsh', 'failed', 'start'],
  'not-permitted': ['browser', 'degraded'],
  late: ['browser', 'degraded'],
  'insecure-context': ['browser', 'failed'],
  'missing-api': ['browser', 'failed'],
  'module-failed': ['dsh', 'failed'],
  'unknown-wire': ['dsh', 'failed'],
  'not-started': ['dsh', 'failed'],
  'link-dead': ['network', 'failed'],
  'large-frame': ['network', 'failed', 'heartbeat'],
  'stale-page': ['browser', 'degraded'],
  'missing-minor-api': ['browser', 'degraded'],
  'heartbeat-drops': ['network', 'degraded', 'heartbeat'],
  'regular-drops': ['network', 'degraded', 'nginx'],
  'frequent-drops': ['network', 'degraded'],
  'history-unreadable': ['dsh', 'degraded'],
  'operation-unavailable': ['dsh', 'degraded'],
  'repair-failed': ['dsh', 'degraded'],
  'repair-no-match': ['dsh', 'degraded'],
  'companion-version': ['companion', 'degraded', 'companion'],
  'companion-hook': ['companion', 'degraded'],
  'settings-refused': ['access', 'degraded', 'tunnel'],
  'plain-http': ['browser', 'note'],
  'companion-absent': ['companion', 'note', 'companion'],
} as const satisfies Record<string, Cause>;

export type CauseId = keyof typeof CAUSES;

export interface Finding {
  id: CauseId;
  layer: Layer;
  severity: Severity;
  snippets: SnippetId[];
  /** Names, codes and figures, the same in every language. They go into the report. */
  about: string[];
  /** Free text from the page or the host. It is shown, and never goes into the report. */
  detail?: string;
}

export function finding(id: CauseId, about: string[] = [], detail?: string): Finding {
  const [layer, severity, ...snippets] = CAUSES[id];
  return { id, layer, severity, snippets, about, detail };
}
