import { messageOf } from '../wire/errors.ts';
import type { ForwardedFrame, StreamOpener, WaterfallOutcome } from '../wire/frames.ts';
import type { Carrier } from './connection.ts';
import { rpc } from './rpc.ts';

type Listener = (...args: unknown[]) => unknown;
type Waterfall = Extract<ForwardedFrame, { type: 'waterfall' }>;

const UNCLAIMED = Symbol('unclaimed');

/** The page's end of `$events`. One run of that stream is one connection generation. */
export class ForwardedEvents {
  private readonly listeners = new Set<{ event: string; listener: Listener }>();
  private readonly open: StreamOpener;
  private readonly agentScope: (agentId: string) => unknown;

  constructor(open: StreamOpener, agentScope: (agentId: string) => unknown) {
    this.open = open;
    this.agentScope = agentScope;
  }

  on = (event: string, listener: (...args: never[]) => unknown) => {
    const entry = { event, listener: listener as Listener };
    this.listeners.add(entry);
    return () => void this.listeners.delete(entry);
  };

  run: Carrier['run'] = async (signal, ready) => {
    const failed = new AbortController();
    const generation = AbortSignal.any([signal, failed.signal]);
    const asked = new Map<string, AbortController>();
    let clientId = '';
    for await (const frame of this.open(
      '$events',
      { args: {} },
      generation,
    ) as AsyncIterable<ForwardedFrame>) {
      if (frame.type === 'ready') {
        clientId = frame.clientId;
        ready(frame.host);
      } else if (frame.type === 'emit') this.emit(frame.event, frame.args);
      else if (frame.type === 'cancel') asked.get(frame.eventId)?.abort();
      else {
        const withdrawn = new AbortController();
        asked.set(frame.eventId, withdrawn);
        const asking = AbortSignal.any([generation, withdrawn.signal]);
        this.answer(frame, clientId, asking).catch((error) => asking.aborted || failed.abort(error));
      }
    }
  };

  private listenersOf(event: string) {
    return [...this.listeners].filter((entry) => entry.event === event).map((entry) => entry.listener);
  }

  private emit(event: string, args: unknown[]) {
    for (const listener of this.listenersOf(event)) {
      try {
        listener(...args);
      } catch (error) {
        console.error(`client api: Remote event "${event}" listener threw:`, error);
      }
    }
  }

  private async answer(
    { event, eventId, agentId, request }: Waterfall,
    clientId: string,
    signal: AbortSignal,
  ) {
    const chain = this.listenersOf(event);
    const scoped = { ...request, agent: this.agentScope(agentId), signal };
    const next = async (): Promise<unknown> => (chain.length > 0 ? chain.shift()?.(scoped, next) : UNCLAIMED);
    const outcome = await next().then<WaterfallOutcome, WaterfallOutcome>(
      (value) => (value === UNCLAIMED ? { kind: 'next' } : { kind: 'result', value }),
      (error) => ({ kind: 'rejected', error: { name: 'Error', message: messageOf(error) } }),
    );
    signal.throwIfAborted();
    const result = await rpc.call('/api', '$events/result', { args: { clientId, eventId, outcome } }, signal);
    if (!result.ok) throw new Error(result.error.message);
  }
}
