import type { WireName } from '../link/wire.ts';
import type { PageCommand } from '../messages/page-channel.ts';
import { currentHost } from './current/host.ts';
import type { Host } from './host.ts';
import { hostCaller } from './http.ts';
import { legacyHost } from './legacy/host.ts';

/** The host behind a dsh page, in the dialect of the sockets that the page opened. */
export function hostFor(wire: WireName, baseUrl: string, send?: (command: PageCommand) => void): Host {
  const call = hostCaller(baseUrl);
  return wire === 'current' ? currentHost(call, send) : legacyHost(call);
}
