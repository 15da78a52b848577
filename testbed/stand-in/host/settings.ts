import * as v from 'valibot';
import { type RetryPolicy, retryPolicySchema } from '../agent/retry-policy.ts';
import { RemoteError } from '../wire/errors.ts';
import { isRecord } from '../wire/frames.ts';
import type { Route } from '../wire/session-events.ts';
import type { EventHub } from './event-hub.ts';
import { DEFAULT_ROUTE, PROVIDERS } from './providers.ts';

type Section = Record<string, unknown>;

export interface Mutation {
  ns: string;
  ops: { op: 'set' | 'unset'; path: string[]; value?: unknown }[];
  expectedRevision?: number;
}

function merge(base: unknown, user: unknown): unknown {
  if (!isRecord(base) || !isRecord(user)) return user ?? base;
  return Object.fromEntries(
    Object.keys({ ...base, ...user }).map((key) => [key, merge(base[key], user[key])]),
  );
}

const read = (section: unknown, path: string[]) =>
  path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), section);

function write(section: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isRecord(section) ? section : ({} as Section);
  const next = write(old, rest, value);
  return next === undefined ? others : { ...others, [key]: next };
}

/** The host's settings: for each namespace, a base and what the user laid over it. */
export class Settings {
  private readonly namespaces = new Map<string, { base: unknown; user?: unknown; revision: number }>();
  private readonly hub: EventHub;

  constructor(hub: EventHub, fastRetries: boolean) {
    this.hub = hub;
    const policy = { retryPolicy: { mode: 'normal', backoff: { initialDelayMs: 5, maxDelayMs: 20 } } };
    this.namespaces.set('agent-default-model', { base: DEFAULT_ROUTE, revision: 0 });
    for (const { settingsNs, settingsPath } of PROVIDERS) {
      const user = fastRetries ? write({}, settingsPath, policy) : undefined;
      this.namespaces.set(settingsNs, { base: write({}, settingsPath, {}), user, revision: 0 });
    }
  }

  describe() {
    return {
      writable: true,
      hasDocument: true,
      namespaces: [...this.namespaces.keys()].map((ns) => this.view(ns)),
    };
  }

  mutate({ ns, ops, expectedRevision }: Mutation) {
    const { base, user: before, revision } = this.view(ns);
    if (expectedRevision !== undefined && expectedRevision !== revision) {
      const details = { ns, expected: expectedRevision, actual: revision };
      throw new RemoteError('settings/conflict', `settings "${ns}" changed since it was read`, details);
    }
    const user = ops.reduce(
      (all, { op, path, value }) => write(all, path, op === 'set' ? value : undefined),
      before,
    );
    for (const { settingsPath } of PROVIDERS.filter(({ settingsNs }) => settingsNs === ns)) {
      const { issues } = v.safeParse(
        v.optional(retryPolicySchema),
        read(user, [...settingsPath, 'retryPolicy']),
      );
      if (issues) throw new RemoteError('settings/rejected', v.summarize(issues), { ns });
    }
    this.namespaces.set(ns, { base, user, revision: revision + 1 });
    this.hub.emit('settings/document-updated', ns, revision + 1);
    return this.view(ns);
  }

  get defaultRoute() {
    return this.view('agent-default-model').value as Route;
  }

  set defaultRoute(value) {
    this.mutate({ ns: 'agent-default-model', ops: [{ op: 'set', path: [], value }] });
  }

  retryPolicy(providerId: string): RetryPolicy {
    const provider = PROVIDERS.find(({ provider }) => provider === providerId);
    const saved =
      provider && read(this.view(provider.settingsNs).value, [...provider.settingsPath, 'retryPolicy']);
    return v.parse(retryPolicySchema, saved ?? { mode: 'normal' });
  }

  private view(ns: string) {
    const stored = this.namespaces.get(ns);
    if (!stored) throw new RemoteError('settings/rejected', `settings "${ns}" is not registered`, { ns });
    return {
      ns,
      schema: {},
      value: merge(stored.base, stored.user),
      ...stored,
      applies: 'live',
      secrets: [],
    };
  }
}
