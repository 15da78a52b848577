import type { Session } from '../host/session.ts';
import { type Chunk, type Message, messageIn, textOf } from '../wire/session-events.ts';
import { httpFailure } from './http-failure.ts';
import { failed, replyChunks } from './reply-stream.ts';

const IDLE_LIMIT_MS = 300_000;

function toProviderMessage({ role, content, source }: Message) {
  if (source.kind === 'tool') return { role: 'tool', tool_call_id: source.callId, content: textOf(content) };
  const calls = content
    .filter((block) => block.type === 'tool-call')
    .map(({ id, name, arguments: args }) => ({ id, type: 'function', function: { name, arguments: args } }));
  return { role, content: textOf(content), ...(calls.length > 0 && { tool_calls: calls }) };
}

/** One request to the provider. The last chunk is a `finish`, unless `stop` cut the call short. */
export async function* callModel(
  url: string,
  session: Session,
  model: string,
  stop: AbortSignal,
): AsyncGenerator<Chunk> {
  const conversation = session.events.flatMap((event) => messageIn(event) ?? []).map(toProviderMessage);
  const messages = [{ role: 'system', content: 'You are a coding agent.' }, ...conversation];
  const idle = new AbortController();
  const idleTimer = setTimeout(() => idle.abort(), IDLE_LIMIT_MS);
  let response: Response | undefined;
  try {
    response = await fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: {
        authorization: 'Bearer sk-stand-in',
        'content-type': 'application/json',
        accept: 'text/event-stream',
        'x-deepseek-harness-user-id': 'stand-in',
        'x-deepseek-harness-session-id': session.id,
      },
      body: JSON.stringify({ model, messages, stream: true, stream_options: { include_usage: true } }),
      signal: AbortSignal.any([stop, idle.signal]),
    });
    if (!response.ok || !response.body) return yield failed(await httpFailure(response));
    for await (const chunk of replyChunks(response.body.pipeThrough(new TextDecoderStream()))) {
      idleTimer.refresh();
      yield chunk;
    }
  } catch {
    if (stop.aborted) return;
    yield idle.signal.aborted
      ? failed({ message: `DeepSeek stream idle timeout after ${IDLE_LIMIT_MS}ms`, code: 'TIMEOUT' })
      : failed({
          message: `DeepSeek API ${response ? 'stream from' : 'request to'} ${url} failed`,
          code: 'TRANSPORT',
        });
  } finally {
    clearTimeout(idleTimer);
  }
}
