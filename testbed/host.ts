import type { ScriptedProvider } from './provider/script.ts';

export interface LoggedEvent {
  type: string;
  seq: number;
  time: number;
  data: Record<string, unknown>;
}

/** A dsh host on a loopback port, driven the way another client would drive it. */
export interface TestHost {
  wire: 'legacy' | 'current';
  port: number;
  /** What to append to an origin to open the UI: `/`, with a login token where the host wants one. */
  entryPath: string;
  provider: ScriptedProvider;
  createSession(title?: string): Promise<string>;
  /** Resolves when the host has accepted the prompt. */
  prompt(sessionId: string, text: string): Promise<void>;
  /** Resolves when the session's turn has ended. */
  idle(sessionId: string): Promise<void>;
  cancel(sessionId: string): Promise<void>;
  fork(sessionId: string): Promise<string>;
  events(sessionId: string): Promise<LoggedEvent[]>;
  /** The events after the first `eventCount` as JSON, with the reply that is streaming where the log lacks it. */
  readOutput(sessionId: string, eventCount: number): Promise<string>;
  /** Calls any unary method in this host's own dialect, and throws its refusal. */
  call<Result>(method: string, payload: object): Promise<Result>;
  /** Stops the host and keeps its sessions, so that `start` brings it back on the same port. */
  stop(): Promise<void>;
  start(): Promise<void>;
  close(): Promise<void>;
}
