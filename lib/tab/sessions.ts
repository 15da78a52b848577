import type { Host } from '../dsh/host.ts';
import type { Projections, SessionRow } from '../dsh/schemas.ts';
import { Emitter } from '../util/emitter.ts';

/** The host's sessions: listed once for each connection, then kept current from its notices. */
export class SessionDirectory {
  readonly changed = new Emitter<[sessionId?: string]>();
  readonly #listSessions: Host['listSessions'];
  #rows = new Map<string, SessionRow>();
  /** A notice that comes while a listing is under way may be newer than the listing. */
  readonly #runningSinceListing = new Map<string, boolean>();
  #listing: Promise<void> | undefined;

  constructor(host: Pick<Host, 'notices' | 'listSessions'>, signal: AbortSignal) {
    this.#listSessions = host.listSessions;
    host.notices.on((notice) => {
      if (notice.kind === 'signal') return;
      const row = this.#rows.get(notice.sessionId);
      if (notice.kind === 'running') this.#runningSinceListing.set(notice.sessionId, notice.running);
      if (notice.kind === 'running' && row) this.#put({ ...row, running: notice.running });
      if (notice.kind === 'deleted' && this.#rows.delete(notice.sessionId)) this.changed.emit();
      if (notice.kind === 'projection') {
        this.mergeProjections(notice.sessionId, {
          asOfSeq: notice.seq,
          values: { [notice.key]: notice.value },
        });
      }
    }, signal);
  }

  get rows(): SessionRow[] {
    return [...this.#rows.values()];
  }

  get(sessionId: string): SessionRow | undefined {
    return this.#rows.get(sessionId);
  }

  /** Lists again if the session is new. A listing that was under way may be older than the session. */
  async find(sessionId: string): Promise<SessionRow | undefined> {
    if (!this.#rows.has(sessionId)) await this.#listing?.catch(() => {});
    if (!this.#rows.has(sessionId)) await this.#list();
    return this.#rows.get(sessionId);
  }

  /** Lists afresh. A listing that is under way may be from before an outage. */
  async refresh(): Promise<void> {
    await this.#listing?.catch(() => {});
    await this.#list();
  }

  #list(): Promise<void> {
    if (!this.#listing) this.#runningSinceListing.clear();
    this.#listing ??= this.#listSessions()
      .then((rows) => {
        const current = (row: SessionRow) =>
          this.#withNewest({ ...row, running: this.#runningSinceListing.get(row.sessionId) ?? row.running });
        this.#rows = new Map(rows.map((row) => [row.sessionId, current(row)]));
        this.changed.emit();
      })
      .finally(() => {
        this.#listing = undefined;
      });
    return this.#listing;
  }

  mergeProjections(sessionId: string, projections: Projections): void {
    const row = this.#rows.get(sessionId);
    if (row) this.#put(this.#withNewest({ ...row, projections }));
  }

  /** A reply can be overtaken by a notice, so of two readings the one at the higher seq wins. */
  #withNewest(row: SessionRow): SessionRow {
    const known = this.#rows.get(row.sessionId)?.projections;
    if (!known || !row.projections) return { ...row, projections: known ?? row.projections };
    const isStale = (row.projections.asOfSeq ?? -1) < (known.asOfSeq ?? -1);
    const [older, newer] = isStale ? [row.projections, known] : [known, row.projections];
    return { ...row, projections: { asOfSeq: newer.asOfSeq, values: { ...older.values, ...newer.values } } };
  }

  #put(row: SessionRow): void {
    this.#rows.set(row.sessionId, row);
    this.changed.emit(row.sessionId);
  }
}
