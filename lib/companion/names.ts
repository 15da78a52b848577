/** The names by which the companion and a page find each other. */

/** Raised when a schema in `protocol.ts` changes in a way that the other side cannot ignore. */
export const PROTOCOL = 2;

export const PACKAGE_NAME = 'dsh-lifeline-companion';
export const INSTALL_COMMAND = `dsh plugin --profile web add /path/to/${PACKAGE_NAME}.tgz`;

/** The `<meta>` that the companion puts into dsh's page. Asking a host that has none would log an error. */
export const SIGN = PACKAGE_NAME;

/** The current wire's namespace, and the legacy wire's channel for every trusted host name. */
export const NAMESPACE = 'lifeline';
/** The legacy wire's channel for changes of settings, which that dsh takes from loopback only. */
export const LOOPBACK_CHANNEL = 'lifeline-local';

/**
 * A plugin cannot invent a frame on the legacy wire, so snapshots ride an event that dsh forwards. On this one,
 * dsh's page only looks up the id and finds nothing; `settings/document-updated` makes each tab fetch several lists.
 */
export const LEGACY_EVENT = 'cordis/inspect-query-resolved';
