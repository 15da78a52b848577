import { type SessionEvent, type TurnEnd, textOf } from '../../wire/session-events.ts';
import { h } from './dom.ts';

/** Turns session events into the rows of `flow`. */
export class Transcript {
  private readonly flow: HTMLElement;
  private streaming?: HTMLElement;

  constructor(flow: HTMLElement) {
    this.flow = flow;
  }

  clear() {
    for (const row of this.flow.querySelectorAll('[data-chat-flow-kind]')) row.remove();
    this.streaming = undefined;
  }

  add({ type, data }: SessionEvent) {
    if (data.chunk?.type === 'text-delta') this.stream(data.chunk.text);
    else if (type === 'chunkrow/text-chunks') this.stream((data.texts as string[]).join(''));
    else if (type === 'user/message') this.row('user', textOf(data.content));
    else if (type === 'assistant/message') this.row('assistant-step', textOf(data.message?.content));
    else if (type === 'tool/call') this.row('tool-call', `${data.name} ${data.arguments}`);
    else if (type === 'llm/retry') this.row('model-retry', `Retry ${data.retry}: ${data.failure?.message}`);
    else if (type === 'turn/end') {
      const end = data.reason as TurnEnd;
      this.row('turn-error', end.kind === 'error' ? end.error.message : '');
    }
  }

  private stream(text: string) {
    if (this.streaming) this.streaming.append(text);
    else this.streaming = this.row('assistant-step', text);
  }

  /** A settled row takes the place of the text that was streaming. */
  private row(kind: string, text: string) {
    this.streaming?.remove();
    this.streaming = undefined;
    return text ? this.flow.appendChild(h('div', { 'data-chat-flow-kind': kind }, text)) : undefined;
  }
}
