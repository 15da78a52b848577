import { randomUUID } from 'node:crypto';
import { toolResult } from '../agent/tools.ts';
import type { Block, ToolCall } from '../wire/session-events.ts';
import { DEFAULT_ROUTE } from './providers.ts';
import type { Session } from './session.ts';

export interface HistorySize {
  events: number;
  bytes: number;
}

const EVENTS_BESIDE_TOOLS = 6;

/**
 * Appends one finished turn of about this size. Its bulk is tool output, which does not count towards a
 * page's 50 messages, so all of it comes in the opening snapshot.
 */
export function seedHistory(session: Session, { events, bytes }: HistorySize) {
  const turn = (session.latest('turn/start')?.data.turn ?? 0) + 1;
  const place = { turn, step: 1 };
  const calls = Array.from(
    { length: Math.max(1, Math.round((events - EVENTS_BESIDE_TOOLS) / 2)) },
    (_, index): ToolCall => ({
      type: 'tool-call',
      id: `seed_${turn}_${index}`,
      name: 'read',
      arguments: '{}',
    }),
  );
  const logCall = (call: ToolCall, output: string) =>
    [
      { type: 'tool/call', data: { ...place, callId: call.id, name: call.name, arguments: call.arguments } },
      { type: 'tool/result', data: { ...place, message: toolResult(call, output, false) } },
    ] as const;
  const envelopeBytes =
    175 + JSON.stringify(calls.map((call) => [call, logCall(call, '')])).length / calls.length;
  const output = ''.padEnd(bytes / calls.length - envelopeBytes, 'A line of seeded tool output. ');
  const content: Block[] = [{ type: 'text', text: 'A long history.' }];

  session.append('turn/start', { turn });
  session.append('step/start', place);
  session.say('user/message', { id: randomUUID(), role: 'user', content, source: { kind: 'user' } });
  const source = { kind: 'model', ...DEFAULT_ROUTE };
  session.say('assistant/message', {
    ...place,
    message: { id: randomUUID(), role: 'assistant', content: calls, source },
  });
  for (const call of calls) {
    const [called, result] = logCall(call, output);
    session.say(result.type, result.data, [session.append(called.type, called.data).seq]);
  }
  session.append('step/end', place);
  session.append('turn/end', { turn, reason: { kind: 'completed' } });
}
