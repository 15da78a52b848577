import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ProviderCall } from './script.ts';

interface ChatMessage {
  role: string;
  content: string | { text?: string }[];
}

export interface ChatRequest extends Pick<ProviderCall, 'sessionId' | 'purpose' | 'model' | 'body'> {
  /** Oldest first. dsh's own context messages are among them. */
  userTexts: string[];
  /** From 0.4.1, dsh offers one tool, which runs a program that calls the others. */
  offersCodeOnly: boolean;
}

const textsOf = (messages: ChatMessage[], role: string) =>
  messages
    .filter((message) => message.role === role)
    .flatMap(({ content }) =>
      typeof content === 'string' ? content : content.map((part) => part.text ?? ''),
    );

export async function readChatRequest(request: IncomingMessage): Promise<ChatRequest> {
  const body = await text(request);
  const { model, system, messages: conversation, tools } = JSON.parse(body);
  // Messages has the system prompt in a field of its own.
  const messages: ChatMessage[] = system
    ? [{ role: 'system', content: system }, ...conversation]
    : conversation;
  // A title call carries no header of its own, so only its system prompt gives it away.
  const asksForTitle = textsOf(messages, 'system')[0]?.startsWith('Create a concise title');
  const compacts = request.headers['x-deepseek-harness-compact'] === '1';
  return {
    sessionId: request.headersDistinct['x-deepseek-harness-session-id']?.[0],
    purpose: compacts ? 'compaction' : asksForTitle ? 'title' : 'chat',
    model,
    body,
    userTexts: textsOf(messages, 'user'),
    offersCodeOnly: tools?.length === 1 && tools[0].name === 'run_code',
  };
}

/** The first words of the prompt that a title call quotes, as a JSON array on its last line. */
export function titleFor({ userTexts }: ChatRequest): string {
  const quoted = userTexts.join('\n').match(/^\[.*\]$/m)?.[0];
  const [first]: { text: string }[] = JSON.parse(quoted ?? '[]');
  return first?.text.split(/\s+/).slice(0, 5).join(' ') || 'Untitled';
}
