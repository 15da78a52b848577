/** The parts of dsh's host that the companion uses. They are written out, since it may depend on no package of dsh. */
import type { DshEvent } from '../lib/dsh/schemas.ts';
import type { Route } from '../lib/requests/turn.ts';

type Next<Result> = () => Result;

export interface Session {
  id: string;
  /** The next event's number. */
  seq: number;
  header: { parentSession?: string; origin?: string };
}

/** The model of a session's next step. */
export interface ModelSelection {
  current(): CallConfig | undefined;
  select(selection: CallConfig): void;
}

export interface UserMessage {
  id: string;
  role: 'user';
  content: object[];
  source: { kind: 'user' | 'retry'; rpcId: string };
}

export interface Agent {
  session: Session;
  /** From 0.2.2, where a step keeps the model that it began with. */
  model?: ModelSelection;
  inbox: {
    nextTurn: readonly UserMessage[];
    remove(messageId: string): boolean;
    prepend(target: 'next-turn', message: UserMessage): void;
  };
  followup(message: UserMessage): void;
  /** Runs `job` on an idle agent. A turn that it asks for starts afterwards. */
  runMaintenance(job: () => Promise<void>): Promise<void>;
  cancel(cause: { kind: 'user' }, options: { keepInbox: boolean }): void;
}

export interface CallConfig extends Route {
  reasoningEffort?: string;
}

export interface RetryPolicy {
  mode: 'normal' | 'always';
  maxRetries?: number;
  retryableCodes?: readonly string[];
  maxDelayMs: number;
}

export interface Step {
  agent: Agent;
  turn: number;
  step: number;
  signal: AbortSignal;
}

/** dsh's retry plugin reads `retryPolicy` from this very object. */
export interface EndedStep extends Step {
  retryPolicy: RetryPolicy | undefined;
}

export interface RawFailure {
  code: string;
}

export type Recovery = { kind: 'retry' } | undefined;

export interface ModelCall extends Route {
  sessionId?: string;
  purpose?: string;
  signal?: AbortSignal;
}

export interface Chunk {
  type: string;
  usage?: Record<string, unknown>;
  reason?: { kind: string };
}

export interface Events {
  'agent/request'(step: Step, next: Next<Promise<CallConfig>>): Promise<CallConfig>;
  /** From 0.4, after every attempt. Only a reason that is a failure has `failure`. */
  'agent/request-finish'(
    step: EndedStep & { reason: { kind: string; failure?: RawFailure } },
    next: Next<Promise<Recovery>>,
  ): Promise<Recovery>;
  /** Before 0.4, after a failed attempt. */
  'agent/request-error'(
    step: EndedStep & { failure: RawFailure },
    next: Next<Promise<Recovery>>,
  ): Promise<Recovery>;
  'llm/stream'(call: ModelCall, next: Next<AsyncIterable<Chunk>>): AsyncIterable<Chunk>;
  'agent/status'(change: { agent: Agent; status: string }): void;
  'agent/inbox/claimed'(claim: { agent: Agent; message: unknown; turn: number }): void;
  'session/event'(session: Session, event: DshEvent): void;
  'session/disposed'(session: Session): void;
  'domain/changed'(): void;
  'internal/service'(): void;
}

export interface Goal {
  id: string;
  revision: number;
  activation: 'armed' | 'disarmed';
  roundsStarted: number;
  maxGoalRounds: number;
}

type Refusable = { ok: true; value: unknown } | { ok: false; error: { message: string } };
type Selection = CallConfig & { sessionId: string };

export interface Services {
  dshHomePath(...segments: string[]): string;
  agents: { get(sessionId: string): Agent | undefined };
  llm: { resolveCallConfig(config: CallConfig): Promise<CallConfig> };
  agentDefaultModel: { saveSelection(selection: CallConfig): Promise<void> };
  workspaceRegistry: { archivedSessionIds?: readonly string[] };
  sessionQuery: object;
  /** From 0.4.0-alpha.2. */
  sessionSearch: object;
  sessionProjections: { stateOf?(session: Session, key: string): unknown };
  goals: {
    get(agent: Agent): Goal | undefined;
    resume(agent: Agent, ref: Pick<Goal, 'id' | 'revision'>): unknown;
  };
  webServer: {
    tapIndex(transform: (html: string) => string): () => void;
    register(route: {
      kind: 'exact';
      path: string;
      handler: import('node:http').RequestListener;
    }): () => void;
  };
  /** On the current wire only. */
  sessionController: { selectModel(request: Selection): Promise<unknown> };
  /** On the legacy wire only. */
  apiProxy: {
    sessions: { selectModel(request: { rpcId: string; payload: Selection }): Promise<{ result: Refusable }> };
  };
  connection: {
    rpc: {
      handle(
        channel: string,
        handler: (endpoint: string, payload: unknown) => Promise<Refusable>,
        options: { authority: 'trusted-host' | 'loopback' },
      ): unknown;
    };
  };
}

/** A Cordis context. What is registered through it ends with the plugin. */
export interface Context {
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): unknown;
  emit(name: string, ...args: unknown[]): void;
  effect(start: () => () => unknown): unknown;
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  /** Runs `start` whenever all of these services are there. */
  inject<Name extends keyof Services>(
    names: Name[],
    start: (context: Context & Pick<Services, Name>) => void,
  ): unknown;
  provide(name: string, service: object): unknown;
}

/** A request of the agent's own, as against one for a title, a summary or another plugin. */
export function isChat(call: ModelCall): call is ModelCall & { sessionId: string } {
  return call.sessionId !== undefined && call.purpose === undefined;
}

export const endsWell = (finish: Chunk) =>
  finish.reason?.kind !== 'error' && finish.reason?.kind !== 'aborted';
