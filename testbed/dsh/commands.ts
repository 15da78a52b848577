import type { Route } from '../../lib/requests/turn.ts';
import type { TestHost } from '../host.ts';

/** What another client can do on any release. It does not use the product's adapters, which it helps to test. */
type Caller = Pick<TestHost, 'wire' | 'call'>;

interface Namespace {
  ns: string;
  value: Record<string, unknown>;
  user?: Record<string, unknown>;
}

const callFlat = <Result>(host: Caller, method: string, args: object) =>
  host.call<Result>(host.wire === 'legacy' ? method.replace('/', '.') : method, args);

const callWithRequest = <Result>(host: Caller, method: string, request: object) =>
  callFlat<Result>(host, method, host.wire === 'legacy' ? request : { request });

export async function readSettings(host: Caller, ns: string): Promise<Namespace | undefined> {
  const { namespaces } = await callFlat<{ namespaces: Namespace[] }>(host, 'settings/describe', {});
  return namespaces.find((namespace) => namespace.ns === ns);
}

export const updateSettings = (host: Caller, ns: string, patch: object) =>
  callFlat(host, 'settings/update', { ns, patch });

export async function readDefaultRoute(host: Caller): Promise<Route> {
  const { provider, model }: Route = Object((await readSettings(host, 'agent-default-model'))?.value);
  return { provider, model };
}

export const selectModel = (host: Caller, sessionId: string, route: Route) =>
  callWithRequest(host, 'session/selectModel', { sessionId, ...route });

/** Releases that refuse to archive a running session need `stopActivity`, and the others drop it. */
export const archiveSession = (host: Caller, sessionId: string) =>
  callWithRequest(host, 'workspace/archiveSession', { sessionId, stopActivity: true });

export async function listSessions(host: Caller) {
  type List = {
    items: {
      sessionId: string;
      running: boolean;
      parentSessionId?: string;
      projections?: { values: object };
    }[];
  };
  return (await callFlat<List>(host, 'session/list', host.wire === 'legacy' ? {} : { _request: {} })).items;
}

/** Runs a slash command, such as `/compact`. */
export const runCommand = (host: Caller, agentId: string, line: string) =>
  host.call(
    'commands/execute',
    host.wire === 'legacy'
      ? { args: { agentId, line, images: [] } }
      : { agentId, line, submittedAttachments: [] },
  );
