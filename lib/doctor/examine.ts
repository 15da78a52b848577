import type { HookStatus } from '../companion/protocol.ts';
import { type Boot, readBoot } from '../dsh/boot-page.ts';
import { type CallProbe, probeCall, probeSockets, type SocketProbe } from '../dsh/probes.ts';
import { GAPS, type Gap, lacks } from '../engine/gaps.ts';
import type { WireName } from '../link/wire.ts';
import type { PageStatus } from '../messages/page-status.ts';
import { sleep } from '../util/async.ts';
import { askPageScript, type PageRecord } from './page-record.ts';

/** How long a check may take before its silence is a finding. */
export const CHECK_MS = 5000;
/** A host that is starting answers calls a moment before it takes sockets. */
const SECOND_DIAL_MS = 500;

export interface HostEvidence {
  wire?: WireName;
  call: CallProbe;
  sockets: SocketProbe[];
  settingsRefused: boolean;
}

/** All that the doctor has seen. `diagnose` draws the conclusions. */
export interface Evidence {
  time: number;
  baseUrl: string;
  online: boolean;
  /** Absent when the browser let no script into the tab. */
  page?: { boot: Boot; secure: boolean; gaps: Gap[]; record?: PageRecord };
  host?: HostEvidence;
  status?: PageStatus;
  unavailableOperations?: string[];
  companion?: { kind: 'absent' | 'other-version' | 'ready'; version?: string; hooks?: HookStatus[] };
  /** Whether the extension may run on this host. Only the popup knows. */
  allowed?: boolean;
}

/** Tries the given wire first. A host that does not know its call may speak the other one. */
async function examineHost(
  baseUrl: string,
  likely: WireName = 'current',
  ms = CHECK_MS,
): Promise<HostEvidence> {
  const read = (wire: WireName) => probeCall(wire, 'read', baseUrl, AbortSignal.timeout(ms));
  const isUnknown = ({ outcome }: CallProbe) => outcome === 'no-method' || outcome === 'no-route';
  let wire = likely;
  let call = await read(wire);
  if (isUnknown(call)) {
    wire = likely === 'current' ? 'legacy' : 'current';
    call = await read(wire);
  }

  const dial = () => probeSockets(wire, baseUrl, AbortSignal.timeout(ms));
  if (call.outcome !== 'ok')
    return { call, sockets: call.outcome === 'timeout' ? await dial() : [], settingsRefused: false };
  const [first, settings] = await Promise.all([
    dial(),
    probeCall(wire, 'settings', baseUrl, AbortSignal.timeout(ms)),
  ]);
  const wasRefused = first.some((socket) => socket.outcome === 'refused' && socket.ms < ms / 2);
  const sockets = wasRefused ? await sleep(SECOND_DIAL_MS).then(dial) : first;
  return { wire, call, sockets, settingsRefused: settings.status === 403 };
}

/** Looks at the page that it runs in, and at its host. It only reads, and needs no page script. */
export async function examine(wire?: WireName): Promise<Evidence> {
  // A page's own <base> must not send the checks elsewhere.
  const baseUrl = location.origin + new URL('.', document.baseURI).pathname;
  const [host, record] = await Promise.all([
    examineHost(baseUrl, wire),
    askPageScript(AbortSignal.timeout(CHECK_MS)),
  ]);
  const gaps = record?.gaps ?? GAPS.filter(lacks);
  const page = { boot: readBoot(document), secure: window.isSecureContext, gaps, record };
  return { time: Date.now(), baseUrl, online: navigator.onLine, page, host };
}

export const getDshVersion = ({ page, host }: Evidence): string | undefined =>
  page?.record?.dshVersion ?? host?.call.dshVersion;

export const hasTimedOut = ({ host }: Evidence): boolean =>
  host?.call.outcome === 'timeout' || !!host?.sockets.some(({ ms }) => ms >= CHECK_MS);
