import { randomUUID } from 'node:crypto';
import { Capabilities } from '../../lib/dsh/capabilities.ts';
import { FLASH, MONDAY_PEAK } from './support.ts';

/** Writes a session's log as dsh does: with each chunk as an event, or from 0.1.3 with them embedded. */
export class Log {
  events = [];
  time = MONDAY_PEAK;
  turn = 0;

  constructor(embedded = false) {
    this.embedded = embedded;
  }

  add(type, data = {}, afterMs = 0) {
    this.time += afterMs;
    this.events.push({ type, seq: this.events.length, time: this.time, data });
    return this;
  }

  prompt() {
    this.add('turn/start', { turn: ++this.turn }, 1000).add('step/start', { turn: this.turn });
    this.add('user/message', { id: randomUUID() });
    if (this.turn > 1) return this;
    return this.add('request/header', { header: { config: FLASH } }).add('request/context', {
      contextWindow: 1_000_000,
    });
  }

  /** The first token comes after 200 ms, and the end 800 ms later. */
  attempt(usage, kind = 'stop') {
    const chunks = [
      [100, { type: 'reasoning-delta', text: '' }],
      [100, { type: 'text-delta', text: 'One' }],
      [300, { type: 'text-delta', text: 'two' }],
      [500, { type: 'usage', usage }],
      [0, { type: 'finish', reason: { kind } }],
    ];
    const stream = chunks.map(([afterMs, chunk]) => {
      if (this.embedded) this.time += afterMs;
      else this.add('assistant/chunk', { chunk }, afterMs);
      return { type: 'chunk', time: this.time, chunk };
    });
    const embedded = this.embedded && { stream };
    if (kind === 'error' || kind === 'max-tokens')
      return embedded ? this.add('assistant/attempt', embedded) : this;
    return this.add('assistant/message', {
      message: { id: randomUUID(), source: FLASH },
      usage,
      ...embedded,
    });
  }

  tool(callId, ms) {
    return this.add('tool/call', { callId }).add('tool/result', { message: { source: { callId } } }, ms);
  }

  end() {
    return this.add('step/end').add('turn/end');
  }

  spend(inputTokens) {
    return this.prompt().attempt({ inputTokens, outputTokens: 0 }).end();
  }

  fork() {
    const child = Object.assign(new Log(), structuredClone({ ...this }));
    return child.add('session/end-seed', this.embedded ? { inherited: true } : {}, 5);
  }

  /** A host that serves this log a few events at a time. */
  get host() {
    return {
      capabilities: new Capabilities('current'),
      readPage: async (_session, { beforeSeq = this.events.length }) => ({
        events: this.events.slice(Math.max(0, beforeSeq - 7), beforeSeq),
        hasMore: beforeSeq > 7,
      }),
    };
  }
}
