/** Every operation that Lifeline asks of a dsh host, with each form that a release is known to give it. */
import type { WireName } from '../link/wire.ts';

/** One endpoint that performs an operation. */
export interface Form<Input = never> {
  endpoint: string;
  /** Builds the endpoint's arguments. Without it they are the input itself. */
  args?(input: Input): object;
}

/** The forms of each protocol, newest first. With none, that protocol has no use for the operation. */
export interface Operation<Input = never> extends Partial<Record<WireName, Form<Input>[]>> {
  /** A `read` is safe to send twice. An `event` has no endpoint: the host sends it on dsh's own streams. */
  kind: 'read' | 'prompt' | 'write' | 'stream' | 'event';
  /** Only some hosts offer it, so its absence is no limitation. */
  isOptional?: boolean;
}

const defineOperation = <Input extends object = Record<string, never>>(operation: Operation<Input>) =>
  operation;

const wrapRequest = (request: object) => ({ request });

interface SessionInput {
  sessionId: string;
}

interface SubagentInput {
  parentSessionId: string;
  childSessionId: string;
  mode: 'continuable';
}

interface PromptInput {
  requestId: string;
  content: object[];
}

interface HistoryInput {
  address: { sessionId?: string };
  beforeSeq?: number;
  throughSeq?: number;
  maxMessages: number;
}

export const OPERATIONS = {
  listSessions: defineOperation({
    kind: 'read',
    current: [{ endpoint: 'session/list', args: () => ({ _request: {} }) }],
    legacy: [{ endpoint: 'session.list' }],
  }),
  watchSessionStatus: defineOperation({ kind: 'event' }),
  readHistory: defineOperation<HistoryInput>({
    kind: 'read',
    current: [
      { endpoint: 'session/events', args: wrapRequest },
      { endpoint: 'session/page', args: wrapRequest },
    ],
    legacy: [{ endpoint: 'session.history', args: ({ address, ...range }) => ({ ...address, ...range }) }],
  }),
  followHistory: defineOperation<HistoryInput>({
    kind: 'stream',
    current: [{ endpoint: 'session/follow', args: wrapRequest }],
  }),
  readProjections: defineOperation<SessionInput>({
    kind: 'read',
    isOptional: true,
    current: [{ endpoint: 'session/projections', args: wrapRequest }],
  }),
  followArchive: defineOperation({ kind: 'stream', current: [{ endpoint: 'workspace/follow' }] }),
  readArchive: defineOperation({ kind: 'read', legacy: [{ endpoint: 'workspace.list' }] }),

  promptSession: defineOperation<SessionInput & PromptInput>({
    kind: 'prompt',
    current: [{ endpoint: 'session/prompt', args: (prompt) => wrapRequest({ ...prompt, mode: 'queue' }) }],
    legacy: [
      {
        endpoint: 'session.prompt',
        args: ({ sessionId, content }) => ({ sessionId, content, mode: 'queue' }),
      },
    ],
  }),
  promptSubagent: defineOperation<SubagentInput & PromptInput>({
    kind: 'prompt',
    // A host drops the fields of a request that it does not know, so one form serves every release.
    current: [
      { endpoint: 'subagents/prompt', args: (prompt) => wrapRequest({ ...prompt, delivery: 'queue' }) },
    ],
    legacy: [{ endpoint: 'subagent.prompt', args: ({ requestId: _, ...prompt }) => prompt }],
  }),
  stopSession: defineOperation<SessionInput>({
    kind: 'write',
    current: [{ endpoint: 'session/cancel', args: wrapRequest }],
    legacy: [{ endpoint: 'session.cancel' }],
  }),
  stopSubagent: defineOperation<SubagentInput>({
    kind: 'write',
    current: [
      { endpoint: 'subagents/interruptByUser', args: ({ childSessionId }) => ({ childSessionId }) },
      { endpoint: 'subagents/interruptByParent' },
    ],
    legacy: [{ endpoint: 'subagent.interrupt' }],
  }),
  resumeGoal: defineOperation<SessionInput & { ref: { id: string; revision: number } }>({
    kind: 'write',
    current: [{ endpoint: 'goals/resume', args: ({ sessionId, ref }) => ({ agentId: sessionId, ref }) }],
    legacy: [{ endpoint: 'goal.resume' }],
  }),

  listModels: defineOperation({
    kind: 'read',
    current: [{ endpoint: 'models/catalog' }, { endpoint: 'session/modelCatalog' }],
    legacy: [{ endpoint: 'llm.models' }],
  }),
  selectModel: defineOperation<SessionInput & { provider: string; model: string }>({
    kind: 'write',
    current: [{ endpoint: 'session/selectModel', args: wrapRequest }],
    legacy: [{ endpoint: 'session.selectModel' }],
  }),
  listProviders: defineOperation({
    kind: 'read',
    current: [{ endpoint: 'llm/listConfigurableProviders' }],
    legacy: [{ endpoint: 'llm.providers' }],
  }),
  readSettings: defineOperation({
    kind: 'read',
    current: [{ endpoint: 'settings/describe' }],
    legacy: [{ endpoint: 'settings.describe' }],
  }),
  writeSettings: defineOperation<{ ns: string; ops: object[]; expectedRevision: number }>({
    kind: 'write',
    current: [{ endpoint: 'settings/mutate' }],
    legacy: [{ endpoint: 'settings.mutate' }],
  }),

  describeHost: defineOperation({ kind: 'read', isOptional: true, legacy: [{ endpoint: 'host.describe' }] }),
  readBalance: defineOperation<{ client: object }>({
    kind: 'read',
    isOptional: true,
    current: [{ endpoint: 'account/getBalance' }],
  }),
  // The plugin dsh-opencode-go serves these two, in the current protocol's envelope on every host.
  readGoUsage: defineOperation({
    kind: 'read',
    isOptional: true,
    current: [{ endpoint: 'opencodeGoUsage/read' }],
    legacy: [{ endpoint: 'opencodeGoUsage/read', args: (args) => ({ args }) }],
  }),
  readGoAccountUsage: defineOperation<{ ref: string }>({
    kind: 'read',
    isOptional: true,
    current: [{ endpoint: 'opencodeGoUsage/readAccount' }],
    legacy: [{ endpoint: 'opencodeGoUsage/readAccount', args: (args) => ({ args }) }],
  }),
};

export type OperationName = keyof typeof OPERATIONS;
export type OperationInput<Name extends OperationName> =
  (typeof OPERATIONS)[Name] extends Operation<infer Input extends object> ? Input : never;

export const OPERATION_NAMES = Object.keys(OPERATIONS) as OperationName[];

export const getForms = (name: OperationName, wire: WireName): Form[] => OPERATIONS[name][wire] ?? [];

export const getArguments = (form: Form, input: object): object => form.args?.(input as never) ?? input;

/** The payload of a unary call of `form`. */
export function createPayload(wire: WireName, form: Form, input: object): object {
  const args = getArguments(form, input);
  return wire === 'current' ? { args } : args;
}

/** Matches the URL path of a call to any operation of `kind`, or to one of `otherEndpoints`. */
export function createPathPattern(
  wire: WireName,
  kind: Operation['kind'],
  ...otherEndpoints: string[]
): RegExp {
  const forms = OPERATION_NAMES.flatMap((name) =>
    OPERATIONS[name].kind === kind ? getForms(name, wire) : [],
  );
  const endpoints = [...forms.map(({ endpoint }) => endpoint), ...otherEndpoints];
  return new RegExp(`/api/(${endpoints.join('|').replaceAll('.', '\\.')})$`);
}
