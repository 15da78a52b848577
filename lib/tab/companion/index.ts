import { SIGN } from '../../companion/names.ts';
import { type Companion, connectCompanion } from '../../dsh/companion.ts';
import type { HostConnection } from '../connection.ts';

const companions = new WeakMap<HostConnection, Companion>();

/** The one client that a tab's features share. Ask for it as a feature starts, before the link has caught up. */
export function companionOf(connection: HostConnection): Companion {
  const known = companions.get(connection);
  if (known) return known;
  const { host, baseUrl, caughtUp, signal } = connection;
  const hasSign = () => !!globalThis.document?.querySelector(`meta[name="${SIGN}"]`);
  const companion = connectCompanion(host, { baseUrl, hasSign }, signal);
  caughtUp.on(companion.refresh, signal);
  companions.set(connection, companion);
  return companion;
}
