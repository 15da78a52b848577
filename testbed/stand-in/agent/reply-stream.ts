import type { Block, Chunk, Failure, Usage } from '../wire/session-events.ts';

interface ProviderUsage {
  prompt_tokens: number;
  completion_tokens: number;
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number };
  completion_tokens_details?: { reasoning_tokens?: number };
}

interface ProviderChunk {
  choices?: {
    delta?: {
      content?: string;
      tool_calls?: { id: string; function: { name: string; arguments: string } }[];
    };
  }[];
  usage?: ProviderUsage;
}

export const failed = (failure: Failure): Chunk => ({ type: 'finish', reason: { kind: 'error', failure } });

function toUsage(usage: ProviderUsage): Usage {
  const cacheReadTokens = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
  const reasoningTokens = usage.completion_tokens_details?.reasoning_tokens;
  return {
    inputTokens: usage.prompt_tokens - (cacheReadTokens ?? 0),
    outputTokens: usage.completion_tokens,
    ...(cacheReadTokens !== undefined && { cacheReadTokens }),
    ...(reasoningTokens !== undefined && { reasoningTokens }),
  };
}

async function* eventData(body: AsyncIterable<string>) {
  let partial = '';
  for await (const text of body) {
    const lines = (partial + text).split('\n');
    partial = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data:')) yield line.slice('data:'.length).trim();
  }
}

function* ending(block: Block | undefined, usage: Usage | undefined): Generator<Chunk> {
  if (block) yield { type: 'block-end', index: 0, block };
  if (usage) yield { type: 'usage', usage };
  yield block
    ? { type: 'finish', reason: { kind: block.type === 'text' ? 'stop' : 'tool-calls' } }
    : failed({ message: 'model returned a completed response with no content', code: 'EMPTY_RESPONSE' });
}

/** dsh's chunks for a scripted reply, which is one block: a text, or a tool call that comes whole. */
export async function* replyChunks(body: AsyncIterable<string>): AsyncGenerator<Chunk> {
  let block: Block | undefined;
  let usage: Usage | undefined;
  for await (const data of eventData(body)) {
    if (data === '[DONE]') return yield* ending(block, usage);
    const chunk: ProviderChunk = JSON.parse(data);
    const { content: text, tool_calls: [call] = [] } = chunk.choices?.[0]?.delta ?? {};
    if (chunk.usage) usage = toUsage(chunk.usage);
    if (!block && (text || call))
      yield { type: 'block-start', index: 0, blockType: call ? 'tool-call' : 'text' };
    if (call) {
      const { name, arguments: argumentsDelta } = call.function;
      block = { type: 'tool-call', id: call.id, name, arguments: argumentsDelta };
      yield { type: 'tool-call-delta', index: 0, id: call.id, name, argumentsDelta };
    } else if (text) {
      block = { type: 'text', text: (block?.type === 'text' ? block.text : '') + text };
      yield { type: 'text-delta', index: 0, text };
    }
  }
  yield failed({ message: 'SSE stream ended without [DONE]', code: 'STREAM_CLOSED' });
}
