import { type QueuedPrompt, queueOf, readProjectedQueue } from '../../dsh/requests/queue.ts';
import { isInherited, readTurn } from '../../dsh/requests/read-turn.ts';
import { foldEvent, NO_TURN, type Turn } from '../../dsh/requests/turn.ts';
import type { DshEvent } from '../../dsh/schemas.ts';
import { Emitter } from '../../util/emitter.ts';
import type { HostConnection } from '../connection.ts';

/** The newest turn of each session, from the events that come by and from reads of the log. */
export class Turns {
  /** `witnessed` is false for what a read found that no notice had prompted. */
  readonly changed = new Emitter<[sessionId: string, witnessed: boolean]>();
  readonly #connection: HostConnection;
  readonly #turns = new Map<string, Turn>();
  readonly #queues = new Map<string, QueuedPrompt[]>();
  /** For each read under way, the events that its reply may be older than. */
  readonly #reads = new Set<{ sessionId: string; events: DshEvent[] }>();

  constructor(connection: HostConnection) {
    this.#connection = connection;
  }

  get(sessionId: string): Turn | undefined {
    const turn = this.#turns.get(sessionId);
    const queue = this.#queues.get(sessionId) ?? readProjectedQueue(this.#connection.sessions.get(sessionId));
    return turn && { ...turn, queue: queue ?? turn.queue };
  }

  /** After a gap, nothing that was folded can be built on. */
  clear(): void {
    this.#turns.clear();
    this.#queues.clear();
  }

  acceptQueue(sessionId: string, items: unknown[]): void {
    this.#queues.set(sessionId, queueOf(items));
    if (this.#turns.has(sessionId)) this.changed.emit(sessionId, false);
  }

  accept(sessionId: string, event: DshEvent): void {
    for (const read of this.#reads) if (read.sessionId === sessionId) read.events.push(event);
    this.#turns.set(sessionId, foldEvent(this.#turns.get(sessionId) ?? NO_TURN, event));
    this.changed.emit(sessionId, true);
  }

  /** A retry in place leaves no mark in the log, so the wait for the model is timed from word of it. */
  acceptResend(sessionId: string, time: number): void {
    const turn = this.#turns.get(sessionId);
    if (turn?.outcome !== 'running' || !turn.request.hasFailed || turn.request.quietSince !== undefined)
      return;
    this.#turns.set(sessionId, { ...turn, request: { ...turn.request, quietSince: time, retry: undefined } });
    this.changed.emit(sessionId, true);
  }

  /** Gives nothing for a session that the host does not have. */
  async read(sessionId: string, { witnessed = false, whole = false } = {}): Promise<Turn | undefined> {
    const { host, sessions } = this.#connection;
    const read = { sessionId, events: [] };
    this.#reads.add(read);
    try {
      const session = await sessions.find(sessionId);
      if (!session) return;
      let turn = await readTurn(host, session, whole);
      if (await isInherited(host, turn, sessions.get(session.parentSessionId ?? ''))) {
        turn = { ...turn, outcome: 'completed', end: undefined };
      }
      this.#keep(sessionId, read.events.reduce(foldEvent, turn));
      this.changed.emit(sessionId, witnessed);
      return this.get(sessionId);
    } finally {
      this.#reads.delete(read);
    }
  }

  /** A read shows only the end of the log, so what was known of the turn's start is kept. */
  #keep(sessionId: string, turn: Turn): void {
    const known = this.#turns.get(sessionId);
    if (known && known.seq > turn.seq) return;
    const start = known?.isWhole && !turn.isWhole && known.number === turn.number;
    this.#turns.set(sessionId, {
      ...turn,
      route: turn.route ?? known?.route,
      descriptor: turn.descriptor ?? known?.descriptor,
      ...(known?.number === turn.number && { wasGoalArmed: turn.wasGoalArmed ?? known?.wasGoalArmed }),
      ...(start && { byUser: known.byUser || turn.byUser, answered: known.answered || turn.answered }),
    });
  }
}
