import type { ServerResponse } from 'node:http';
import type { ReportedUsage } from './script.ts';

export type StopReason = 'complete' | 'tool' | 'length' | 'refusal';

/** Writes the parts of one streamed reply in a provider protocol. */
export interface ReplyWriter {
  writeText(text: string): void;
  writeToolCall(name: string, argumentsJson: string): void;
  finish(reason: StopReason, usage: ReportedUsage): void;
}

export type ReplyFormat = (response: ServerResponse, requestId: string) => ReplyWriter;

const CHAT_STOP_REASONS = {
  complete: 'stop',
  tool: 'tool_calls',
  length: 'length',
  refusal: 'content_filter',
};
const MESSAGES_STOP_REASONS = {
  complete: 'end_turn',
  tool: 'tool_use',
  length: 'max_tokens',
  refusal: 'refusal',
};

const formatChatUsage = ({ prompt, completion, cached, reasoning }: ReportedUsage) => ({
  prompt_tokens: prompt,
  completion_tokens: completion,
  total_tokens: prompt + completion,
  ...(cached !== undefined && { prompt_cache_hit_tokens: cached, prompt_cache_miss_tokens: prompt - cached }),
  ...(reasoning !== undefined && { completion_tokens_details: { reasoning_tokens: reasoning } }),
});

/** OpenAI's chat completions, which dsh 0.1.0 uses for DeepSeek. */
const createChatWriter: ReplyFormat = (response, id) => {
  const send = (chunk: object) => response.write(`data: ${JSON.stringify({ id, ...chunk })}\n\n`);
  const sendDelta = (delta: object, finish_reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason }] });
  let toolCallCount = 0;
  return {
    writeText: (content) => sendDelta({ content }),
    writeToolCall(name, argumentsJson) {
      const index = toolCallCount++;
      const call = { name, arguments: argumentsJson };
      sendDelta({ tool_calls: [{ index, id: `call-${id}-${index}`, type: 'function', function: call }] });
    },
    finish(reason, usage) {
      sendDelta({}, CHAT_STOP_REASONS[reason]);
      send({ choices: [], usage: formatChatUsage(usage) });
      response.end('data: [DONE]\n\n');
    },
  };
};

/** Anthropic's Messages, which dsh uses for DeepSeek from 0.1.6. */
const createMessagesWriter: ReplyFormat = (response, id) => {
  const write = (type: string, fields?: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = -1;
  const endPrevious = () => {
    if (index >= 0) return write('content_block_stop', { index });
    const usage = { input_tokens: 0, output_tokens: 0 };
    write('message_start', { message: { id, type: 'message', role: 'assistant', content: [], usage } });
  };
  const startBlock = (content_block: object) => {
    endPrevious();
    write('content_block_start', { index: ++index, content_block });
  };
  return {
    writeText(text) {
      if (index < 0) startBlock({ type: 'text', text: '' });
      write('content_block_delta', { index, delta: { type: 'text_delta', text } });
    },
    writeToolCall(name, partial_json) {
      startBlock({ type: 'tool_use', id: `call-${id}-${index + 1}`, name, input: {} });
      write('content_block_delta', { index, delta: { type: 'input_json_delta', partial_json } });
    },
    finish(reason, { prompt, completion, cached }) {
      endPrevious();
      write('message_delta', {
        delta: { stop_reason: MESSAGES_STOP_REASONS[reason] },
        usage: {
          input_tokens: prompt - (cached ?? 0),
          output_tokens: completion,
          cache_read_input_tokens: cached,
        },
      });
      write('message_stop');
      response.end();
    },
  };
};

export const REPLY_FORMATS = { chat: createChatWriter, messages: createMessagesWriter };

export function findProtocol(path: string): keyof typeof REPLY_FORMATS | undefined {
  if (path.endsWith('/chat/completions')) return 'chat';
  if (path.endsWith('/messages')) return 'messages';
}
