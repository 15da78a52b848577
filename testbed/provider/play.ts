import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyFormat, StopReason } from './formats.ts';
import type { Reply, ReportedUsage } from './script.ts';

/** Long enough for the caller to read the partial text: a reset discards what it has not read yet. */
const BEFORE_RESET_MS = 100;

interface Take {
  id: string;
  format: ReplyFormat;
  defaultUsage: ReportedUsage;
  onUsage(usage: ReportedUsage): void;
}

/** Writes one reply in the protocol of `take.format`. */
export async function play(reply: Reply, response: ServerResponse, take: Take): Promise<void> {
  const writer = take.format(response, take.id);
  const finish = (reason: StopReason, usage = take.defaultUsage) => {
    if (response.destroyed) return;
    take.onUsage(usage);
    writer.finish(reason, usage);
  };

  response.setHeader('x-request-id', take.id);
  response.setHeader('content-type', reply.kind === 'status' ? 'application/json' : 'text/event-stream');

  switch (reply.kind) {
    case 'text': {
      const words = reply.text.split(/(?<=\s)(?=\S)/);
      for (const [index, content] of words.entries()) {
        if (index === Math.floor(words.length / 2)) await Promise.allSettled([reply.until]);
        if (response.destroyed) return;
        writer.writeText(content);
        if (reply.gapMs) await sleep(reply.gapMs);
      }
      return finish(reply.stopReason ?? 'complete', reply.usage);
    }
    case 'tool': {
      const argumentsJson = typeof reply.args === 'string' ? reply.args : JSON.stringify(reply.args);
      for (let count = 0; count < (reply.times ?? 1); count++)
        writer.writeToolCall(reply.name, argumentsJson);
      return finish('tool', reply.usage);
    }
    case 'empty':
      return finish('complete', reply.usage);
    case 'status':
      response.statusCode = reply.status;
      if (reply.retryAfterSeconds !== undefined) response.setHeader('retry-after', reply.retryAfterSeconds);
      await Promise.allSettled([reply.until]);
      if (reply.message === '') return void response.end();
      response.end(JSON.stringify({ error: { message: reply.message ?? `Scripted HTTP ${reply.status}` } }));
      return;
    case 'cut':
      writer.writeText('This reply stops in the mid');
      if (reply.how === 'clean') return void response.end();
      await sleep(BEFORE_RESET_MS);
      response.socket?.resetAndDestroy();
      return;
    case 'refuse':
      return void response.destroy();
    case 'silence':
      return response.flushHeaders();
  }
}
