import { randomUUID } from 'node:crypto';
import { Broadcast } from '../wire/async.ts';
import { RemoteError } from '../wire/errors.ts';
import type { SessionEvent } from '../wire/session-events.ts';
import type { EventHub } from './event-hub.ts';
import { Projections } from './projections.ts';
import { Session, type SessionHeader } from './session.ts';

type ControlFrame =
  | { type: 'baseline'; value: { projections: object; queues: object; jobs: object } }
  | { type: 'queue'; sessionId: string; items: object[] }
  | { type: 'projection'; sessionId: string; seq: number; key: string; value: unknown };

/** All sessions, cold and awake, and what the host announces about them. */
export class SessionStore {
  /** The id of each cold session that something woke, in order. */
  readonly wakes: string[] = [];
  private readonly sessions = new Map<string, Session>();
  private readonly changes = new Broadcast<ControlFrame>();
  private readonly hub: EventHub;

  constructor(hub: EventHub) {
    this.hub = hub;
  }

  all() {
    return [...this.sessions.values()];
  }

  get(sessionId: string) {
    const session = this.sessions.get(sessionId);
    if (!session)
      throw new RemoteError('session/not-found', `session "${sessionId}" not found`, { sessionId });
    return session;
  }

  create({ id = `session-${randomUUID()}`, ...facts }: Partial<SessionHeader>, seed: SessionEvent[] = []) {
    const header = { id, createdAt: Date.now(), cwd: '/home/user/storefront', ...facts };
    const session: Session = new Session(header, new Projections(), (event, keys) => {
      if (session.awake) this.announce(session, event, keys);
    });
    for (const { type, seq: _, time, data, ...surface } of seed) session.append(type, data, surface, time);
    if (seed.length > 0) session.append('session/end-seed', {});
    this.sessions.set(id, session);
    this.load(session);
    return session;
  }

  wake(session: Session) {
    if (session.awake) return session;
    this.wakes.push(session.id);
    if (session.events.at(-1)?.type !== 'session/end-seed') session.append('session/end-seed', {});
    this.load(session);
    return session;
  }

  unload(session: Session) {
    session.awake = false;
    this.hub.emit('api-session/removed', session.id);
  }

  summary(session: Session) {
    const { id, cwd, createdAt, parentSession, origin } = session.header;
    return {
      sessionId: id,
      updatedAt: session.latest('user/message')?.time ?? createdAt,
      running: session.run !== undefined,
      blank: !session.latest('turn/start'),
      cwd,
      ...(parentSession && { parentSessionId: parentSession }),
      ...(origin && { origin }),
      projections: session.projected(),
    };
  }

  async *control(signal: AbortSignal): AsyncGenerator<ControlFrame> {
    const changes = this.changes.listen(signal);
    const awake = this.all().filter((session) => session.awake);
    const byId = (read: (session: Session) => object) =>
      Object.fromEntries(awake.map((session) => [session.id, read(session)]));
    const value = {
      queues: byId((session) => session.queueItems()),
      jobs: byId(() => []),
      projections: byId((session) => session.projected()),
    };
    yield { type: 'baseline', value };
    yield* changes;
  }

  private load(session: Session) {
    session.awake = true;
    this.hub.emit('api-session/added', this.summary(session));
  }

  private announce(session: Session, { type, seq, time }: SessionEvent, keys: string[]) {
    const sessionId = session.id;
    const position = { type: 'projection', sessionId, seq } as const;
    const changes = Object.entries(session.projections.values)
      .filter(([key]) => keys.includes(key))
      .map(([key, val]) => ({ key, val }));
    if (type === 'user/message') this.hub.emit('api-session/activity', sessionId, time);
    for (const { key, val } of changes) this.changes.publish({ ...position, key, value: val });
    if (type === 'agent/inbox/spliced')
      this.changes.publish({ type: 'queue', sessionId, items: session.queueItems() });
  }
}
