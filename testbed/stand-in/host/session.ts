import { Broadcast } from '../wire/async.ts';
import type { EventData, Message, SessionEvent } from '../wire/session-events.ts';
import type { Projections } from './projections.ts';

export interface SessionHeader {
  id: string;
  createdAt: number;
  cwd: string;
  parentSession?: string;
  /** How many events a fork copied from its parent. */
  seedLength?: number;
  origin?: 'subagent';
}

type Surface = Pick<SessionEvent, 'surfaceOp' | 'sourceEventSeqs'>;
type Observer = (event: SessionEvent, changedKeys: string[]) => void;

/** One session's log, and what the host keeps beside it. */
export class Session {
  readonly header: SessionHeader;
  readonly events: SessionEvent[] = [];
  readonly live = new Broadcast<SessionEvent>();
  readonly projections: Projections;
  /** Prompts that wait for a turn. */
  readonly queue: Message[] = [];
  /** False while the session is cold: stored, with no agent in memory. */
  awake = false;
  run?: { stop: AbortController; done: Promise<void> };
  private readonly observer: Observer;

  constructor(header: SessionHeader, projections: Projections, observer: Observer) {
    this.header = header;
    this.projections = projections;
    this.observer = observer;
  }

  get id() {
    return this.header.id;
  }

  get cursor() {
    return this.events.length - 1;
  }

  latest(type: string) {
    return this.events.findLast((event) => event.type === type);
  }

  append(type: string, data: EventData, surface?: Surface, time = Date.now()) {
    const event = { type, seq: this.events.length, time, data, ...surface };
    this.events.push(event);
    this.live.publish(event);
    this.observer(event, this.projections.apply(event));
    return event;
  }

  /** Appends an event that is part of the conversation. */
  say(type: string, data: EventData, sourceEventSeqs: number[] = []) {
    return this.append(type, data, {
      surfaceOp: 'append',
      ...(sourceEventSeqs.length > 0 && { sourceEventSeqs }),
    });
  }

  projected() {
    return { asOfSeq: this.cursor, values: this.projections.values };
  }

  queueItems() {
    return this.queue.map(({ id, content, source }) => ({
      id,
      placement: 'queued',
      ...(source.rpcId && { rpcId: source.rpcId }),
      message: { id, content },
    }));
  }
}
