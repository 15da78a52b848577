import { RemoteError } from '../wire/errors.ts';
import { Archive } from './archive.ts';
import * as commands from './commands.ts';
import type { Core } from './core.ts';
import { follow, readPage } from './history.ts';
import { modelCatalog, PROVIDERS } from './providers.ts';

/** A method of the host. `params` are the exact keys of its `args`; an optional one ends in `?`. */
export type Endpoint = { params: string[] } & (
  | { call(args: never): unknown }
  | { open(args: never, signal: AbortSignal): AsyncIterable<unknown> }
);

/** For endpoints that must exist, but whose behaviour only real dsh has. */
function refuse(): never {
  throw new RemoteError('gateway/bad-request', 'The fake host does not implement this endpoint.');
}

export function createEndpoints(core: Core): Map<string, Endpoint> {
  const { store, hub, settings } = core;
  const archive = new Archive();
  const command = (run: (core: Core, request: never) => unknown): Endpoint => ({
    params: ['request'],
    call: ({ request }) => run(core, request),
  });
  const summaries = () =>
    store
      .all()
      .map((session) => store.summary(session))
      .sort((a, b) => b.updatedAt - a.updatedAt);
  const subagents = (parentSessionId: string) =>
    store.all().flatMap(({ id, header, run, projections: { values } }) => {
      if (header.parentSession !== parentSessionId || !values.subagent) return [];
      const { mode, label } = values.subagent;
      return { kind: 'child', id, mode, label, activity: run ? 'running' : 'inactive', hasChildren: false };
    });

  const endpoints: Record<string, Endpoint> = {
    $events: { params: [], open: (_, signal) => hub.stream(signal) },
    '$events/result': { params: ['clientId', 'eventId', 'outcome'], call: (answer) => hub.answer(answer) },
    'session/list': { params: ['_request'], call: () => ({ items: summaries() }) },
    'session/control': { params: [], open: (_, signal) => store.control(signal) },
    'session/follow': {
      params: ['request'],
      open: ({ request }, signal) => follow(store, request, signal),
    },
    'session/page': command((_, request) => readPage(store, request)),
    'session/create': command((_, { sessionId, cwd }: { sessionId?: string; cwd?: string }) => ({
      sessionId: store.create({ id: sessionId, ...(cwd && { cwd }) }).id,
    })),
    'session/rename': command(commands.rename),
    'session/prompt': command(commands.prompt),
    'session/cancel': command(commands.cancel),
    'session/fork': command(commands.fork),
    'session/selectModel': command(commands.selectModel),
    'session/modelCatalog': { params: [], call: () => modelCatalog(settings.defaultRoute) },
    'subagents/list': {
      params: ['parentSessionId'],
      call: ({ parentSessionId }) => ({
        entries: subagents(parentSessionId),
        parentAvailable: store.get(parentSessionId).awake,
      }),
    },
    'subagents/prompt': command(refuse),
    'subagents/interruptByParent': { params: ['childSessionId', 'parentSessionId', 'mode'], call: refuse },
    'goals/resume': { params: ['agentId', 'ref'], call: refuse },
    'workspace/follow': { params: [], open: (_, signal) => archive.follow(signal) },
    'workspace/archiveSession': command((_, { sessionId }: commands.SessionRequest) =>
      archive.add(sessionId),
    ),
    'settings/describe': { params: [], call: () => settings.describe() },
    'settings/mutate': {
      params: ['ns', 'ops', 'expectedRevision?'],
      call: (mutation) => settings.mutate(mutation),
    },
    'llm/listConfigurableProviders': {
      params: [],
      call: () => PROVIDERS.map(({ models: _, ...entry }) => entry),
    },
  };
  return new Map(Object.entries(endpoints));
}
