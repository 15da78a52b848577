import type { StopReason } from './formats.ts';

/** Token counts as an OpenAI-compatible provider reports them: `prompt` includes `cached`. */
export interface ReportedUsage {
  prompt: number;
  completion: number;
  cached?: number;
  reasoning?: number;
}

/** What the scripted provider does with one request. */
export type Reply =
  /** Streams `text` word by word. With `until`, it stops halfway until that promise settles. */
  | {
      kind: 'text';
      text: string;
      gapMs?: number;
      until?: Promise<unknown>;
      usage?: ReportedUsage;
      stopReason?: StopReason;
    }
  /** With `times`, one reply makes that many such calls. A string in `args` is sent as it is. */
  | { kind: 'tool'; name: string; args: object | string; times?: number; usage?: ReportedUsage }
  /** An empty `message` sends no body. With `until`, it answers once that promise settles. */
  | { kind: 'status'; status: number; message?: string; retryAfterSeconds?: number; until?: Promise<unknown> }
  /** Sends some text, then ends without the last event (`clean`) or resets the socket. */
  | { kind: 'cut'; how: 'clean' | 'reset' }
  | { kind: 'empty'; usage?: ReportedUsage }
  /** Drops the connection before any response. */
  | { kind: 'refuse' }
  /** Sends the headers and then nothing, until the caller gives up. */
  | { kind: 'silence' };

export interface ProviderCall {
  time: number;
  sessionId: string | undefined;
  purpose: 'chat' | 'title' | 'compaction';
  protocol: 'chat' | 'messages';
  model: string;
  body: string;
  reply: Reply['kind'];
  /** Absent when the reply ended before its usage chunk. */
  usage?: ReportedUsage;
}

export interface ScriptedProvider {
  url: string;
  calls: ProviderCall[];
  /**
   * Answers the chat requests whose newest scripted user message is `prompt` with `replies`, in order.
   * The last reply repeats. Returns `prompt`. Unscripted prompts get a short text reply.
   */
  script(prompt: string, ...replies: Reply[]): string;
  close(): Promise<void>;
}
