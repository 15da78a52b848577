import { Broadcast } from '../wire/async.ts';

/** The archived sessions, in the shapes of dsh's workspace controller. The stand-in has no workspaces. */
export class Archive {
  private readonly changes = new Broadcast<object>();
  private archivedSessionIds: string[] = [];

  add(sessionId: string) {
    const archivedSessionIds = [...this.archivedSessionIds, sessionId];
    this.archivedSessionIds = archivedSessionIds;
    this.changes.publish({ type: 'archived', archivedSessionIds });
    return { archivedSessionIds };
  }

  async *follow(signal: AbortSignal) {
    const changes = this.changes.listen(signal);
    yield { type: 'baseline', value: { items: [], archivedSessionIds: this.archivedSessionIds } };
    yield* changes;
  }
}
