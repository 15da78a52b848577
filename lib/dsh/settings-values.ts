import * as v from 'valibot';
import type { Host } from './host.ts';
import { HostRefusal } from './http.ts';
import { invoke } from './invoke.ts';
import { listOf } from './schemas.ts';

/** These say that the call did not get through, and not what the host would have answered. */
const PASSING = /^http\/(401|408|429|5..)$/;

/** The settings namespaces that fit `namespace`. None where the host refuses: older ones show them to loopback only. */
export async function settingsLike<Schema extends v.GenericSchema>(host: Host, namespace: Schema) {
  const Description = v.fallback(v.object({ namespaces: listOf(namespace) }), { namespaces: [] });
  try {
    return (await invoke(host, 'readSettings', {}, Description)).namespaces;
  } catch (error) {
    if (error instanceof HostRefusal && !PASSING.test(error.code)) return [];
    throw error;
  }
}
