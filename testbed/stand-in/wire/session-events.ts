import type { LoggedEvent } from '../../host.ts';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  reasoningTokens?: number;
}

export interface Failure {
  message: string;
  code: string;
  status?: number;
  providerRetryAfterMs?: number;
  requestId?: string;
}

export interface Route {
  provider: string;
  model: string;
  reasoningEffort?: string;
}

export type ToolCall = { type: 'tool-call'; id: string; name: string; arguments: string };
export type Block =
  | { type: 'text'; text: string }
  | ToolCall
  | { type: 'tool-result'; toolCallId: string; content: Block[]; isError: boolean };

export interface Message {
  id: string;
  role: 'user' | 'assistant';
  content: Block[];
  source: { kind: string; rpcId?: string; callId?: string } & Partial<Route>;
}

export type Chunk =
  | { type: 'block-start'; index: number; blockType: string }
  | { type: 'text-delta'; index: number; text: string }
  | { type: 'tool-call-delta'; index: number; id: string; name: string; argumentsDelta: string }
  | { type: 'block-end'; index: number; block: Block }
  | { type: 'usage'; usage: Usage }
  | { type: 'finish'; reason: { kind: string; failure?: Failure } };

/** The fields that the stand-in reads back from events. Each belongs to a few event types only. */
export interface EventData extends Partial<Message> {
  [field: string]: unknown;
  turn?: number;
  step?: number;
  chunk?: Chunk;
  message?: Message;
  usage?: Usage;
  failure?: Failure;
  header?: { config: Route };
}

export interface SessionEvent extends LoggedEvent {
  data: EventData;
  surfaceOp?: 'append';
  sourceEventSeqs?: number[];
}

export interface HistoryRecord {
  type: 'event' | 'chunks';
  event: SessionEvent;
}

export type TurnEnd =
  { kind: 'completed' } | { kind: 'error'; error: Failure } | { kind: 'aborted'; reason: unknown };

export const textOf = (content: Block[] = []): string =>
  content
    .map((block) => ('text' in block ? block.text : 'content' in block ? textOf(block.content) : ''))
    .join('');

/** The message that an event adds to the conversation, if any. */
export const messageIn = ({ type, data }: SessionEvent) =>
  type === 'user/message' ? (data as Message) : data.message;
