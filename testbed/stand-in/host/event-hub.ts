import { randomUUID } from 'node:crypto';
import { Inbox, onAbort } from '../wire/async.ts';
import type { ForwardedFrame, WaterfallOutcome } from '../wire/frames.ts';

type Client = Inbox<ForwardedFrame>;

interface Question {
  frame: ForwardedFrame;
  /** The clients that have it and have not answered. */
  holders: Set<Client>;
  settle(outcome: WaterfallOutcome): void;
}

export interface Answer {
  clientId: string;
  eventId: string;
  outcome: WaterfallOutcome;
}

/** The host's end of `$events`. An emit reaches those who listen now; a waterfall also those who come later. */
export class EventHub {
  private readonly clients = new Map<string, Client>();
  private readonly pending = new Map<string, Question>();

  emit(event: string, ...args: unknown[]) {
    for (const client of this.clients.values()) client.push({ type: 'emit', event, args });
  }

  /** Asks every client. Stopping the turn through `signal` withdraws the question. */
  ask(event: string, agentId: string, request: object, signal?: AbortSignal) {
    const eventId = randomUUID();
    return new Promise<WaterfallOutcome>((resolve) => {
      const question: Question = {
        frame: { type: 'waterfall', event, eventId, agentId, request },
        holders: new Set(),
        settle: (outcome) => {
          if (!this.pending.delete(eventId)) return;
          for (const holder of question.holders) holder.push({ type: 'cancel', eventId });
          resolve(outcome);
        },
      };
      this.pending.set(eventId, question);
      for (const client of this.clients.values()) deliver(question, client);
      const withdrawn = { kind: 'rejected', error: { name: 'AbortError', message: 'cancelled' } } as const;
      if (signal) onAbort(signal, () => question.settle(withdrawn));
    });
  }

  answer({ clientId, eventId, outcome }: Answer) {
    const client = this.clients.get(clientId);
    if (!client) throw new Error('typert gateway: Remote event result identifies no active event stream');
    const question = this.pending.get(eventId);
    if (!question?.holders.delete(client)) return;
    if (outcome.kind !== 'next' || question.holders.size === 0) question.settle(outcome);
  }

  async *stream(signal: AbortSignal): AsyncGenerator<ForwardedFrame> {
    const clientId = randomUUID();
    const client: Client = new Inbox(signal);
    this.clients.set(clientId, client);
    onAbort(signal, () => {
      this.clients.delete(clientId);
      for (const { holders } of this.pending.values()) holders.delete(client);
    });
    for (const question of this.pending.values()) deliver(question, client);
    yield { type: 'ready', clientId, host: { home: '/home/user' } };
    yield* client;
  }
}

function deliver(question: Question, client: Client) {
  question.holders.add(client);
  client.push(question.frame);
}
