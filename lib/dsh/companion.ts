import { type ReadonlySignal, signal } from '@preact/signals';
import * as v from 'valibot';
import { LEGACY_EVENT, LOOPBACK_CHANNEL, NAMESPACE, PACKAGE_NAME, PROTOCOL } from '../companion/names.ts';
import {
  CALLS,
  type CallInput,
  type CallName,
  type CallOutput,
  Greeting,
  Snapshot,
} from '../companion/protocol.ts';
import { callerOver } from '../messages/rpc.ts';
import type { Host } from './host.ts';
import { HostRefusal, hostCaller } from './http.ts';

export type CompanionStatus =
  | { kind: 'absent' }
  | { kind: 'other-version'; protocol: number; version: string }
  /** `clockLead` is how far the host's clock is ahead of ours, in ms. */
  | ({ kind: 'ready'; clockLead: number } & Snapshot);

export interface Companion {
  /** Nothing until the first answer. It changes with each snapshot that the host pushes. */
  readonly status: ReadonlySignal<CompanionStatus | undefined>;
  /** Whether this dsh takes settings from this page. */
  readonly mayConfigure: boolean;
  /** Call it for each new connection, since pushes are lost while the link is down. It never rejects. */
  refresh(): Promise<void>;
  call<Name extends CallName>(name: Name, input: CallInput<Name>): Promise<CallOutput<Name>>;
}

export interface CompanionPage {
  baseUrl: string;
  /** Whether the page has the companion's `SIGN`. */
  hasSign(): boolean;
}

const Greeted = v.object({ hello: Greeting });
const Pushed = v.object({ requestId: v.literal(PACKAGE_NAME), snapshot: v.unknown() });
const Reply = v.union([v.object({ error: v.string() }), v.object({ value: v.optional(v.unknown()) })]);
const LOOPBACK = /^(localhost|\[::1\]|127(\.\d+){3})$/;
const NO_SUCH_ROUTE = ['http/404', 'http/405'];

function statusOf(snapshot: unknown): CompanionStatus {
  if (!v.is(Greeted, snapshot)) return { kind: 'absent' };
  const { protocol, version } = snapshot.hello;
  const parsed = protocol === PROTOCOL ? v.safeParse(Snapshot, snapshot) : undefined;
  if (!parsed?.success) return { kind: 'other-version', protocol, version };
  return { kind: 'ready', clockLead: parsed.output.state.now - Date.now(), ...parsed.output };
}

/** The companion on `host`, if it has one. Finding none leaves no error in the page's console. */
export function connectCompanion(host: Host, page: CompanionPage, lifetime: AbortSignal): Companion {
  const status = signal<CompanionStatus | undefined>(undefined);
  const accept = (snapshot: unknown) => {
    const [known, next] = [status.peek(), statusOf(snapshot)];
    const isSameBoot = known?.kind === 'ready' && next.kind === 'ready' && known.boot === next.boot;
    if (!isSameBoot || next.revision >= known.revision) status.value = next;
  };

  const send = callerOver<Record<string, never>>((request) => {
    if (host.wire === 'current') return host.call(`${NAMESPACE}/call`, { args: { request } }, Reply);
    const channel = request.call === 'configure' ? LOOPBACK_CHANNEL : NAMESPACE;
    return hostCaller(page.baseUrl, channel)('call', request, Reply);
  });
  const call: Companion['call'] = async (name, input) =>
    v.parse(CALLS[name].output, await send(name, input as never));

  /** A stream to an unknown endpoint is refused on the socket, where the console does not see it. */
  let watching: AbortController | undefined;
  const watch = (stream: NonNullable<Host['stream']>) =>
    new Promise<void>((answered) => {
      watching?.abort();
      const current = new AbortController();
      watching = current;
      const take = (snapshot?: unknown) => {
        if (!current.signal.aborted) accept(snapshot);
        answered();
      };
      const gone = () => take();
      stream(`${NAMESPACE}/watch`, {}, take, current.signal).then(gone, gone);
    });
  lifetime.addEventListener('abort', () => watching?.abort());

  const ask = async () => {
    const known = status.peek();
    if (known ? known.kind === 'absent' : !page.hasSign()) return accept(undefined);
    await call('snapshot', {}).then(accept, (error) => {
      if (error instanceof HostRefusal && NO_SUCH_ROUTE.includes(error.code)) accept(undefined);
    });
  };
  host.notices.on((notice) => {
    const [pushed] = notice.kind === 'signal' && notice.name === LEGACY_EVENT ? notice.args : [];
    if (v.is(Pushed, pushed)) accept(pushed.snapshot);
  }, lifetime);

  return {
    status,
    mayConfigure: host.wire === 'current' || LOOPBACK.test(new URL(page.baseUrl).hostname),
    refresh: () => (host.stream ? watch(host.stream) : ask()),
    call,
  };
}
