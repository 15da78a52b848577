import {
  type Block,
  blockKeyOf,
  type SessionRecord,
  type StoredRow,
  type Transaction,
} from '../../store/usage.ts';
import { type Rollup, utcDayOf } from '../../usage/rollup.ts';
import { RollupDraft } from '../../usage/rollup-draft.ts';
import { lineageOf, type Row } from '../../usage/row.ts';
import { entryOf, groupBy } from '../../util/maps.ts';

const hourOf = ({ time }: Row) => Math.floor(time / 3600_000);

/** Changes to rows, with the same changes to their roll-ups, inside one transaction. */
export class Change {
  readonly tx: Transaction;
  /** The roll-ups that this change has written, an empty one for a day that has none left. */
  readonly written = new Map<number, Rollup>();
  readonly #byDay = new Map<number, ((draft: RollupDraft) => void)[]>();

  constructor(tx: Transaction) {
    this.tx = tx;
  }

  /** Stores each request once for its origin, and counts it once for all. Returns how many rows are new. */
  async add(session: SessionRecord, rows: Row[]): Promise<number> {
    const groups = groupBy(rows, (row) => `${hourOf(row)} ${lineageOf(row)}`);
    const added = await Promise.all([...groups.values()].map((group) => this.#addToBlock(session, group)));
    return added.reduce((sum, count) => sum + count, 0);
  }

  /** Where another origin has a copy of a row, that copy is counted from now on. */
  async remove(block: Block): Promise<void> {
    const { lineage, hour } = block;
    const blocks = this.tx.objectStore('blocks');
    const uncounted = new Set(block.rows.filter(({ copy }) => !copy).map(({ id }) => id));
    this.count(block, block.rows, -1);
    await blocks.delete(blockKeyOf(block));
    for (const other of await blocks.index('kin').getAll([lineage, hour])) {
      const heirs = other.rows.filter(({ id }) => uncounted.delete(id));
      for (const row of heirs) row.copy = undefined;
      this.count(other, heirs, 1);
      if (heirs.length > 0) await blocks.put(other);
    }
  }

  count(block: Block, rows: StoredRow[], sign: 1 | -1): void {
    for (const row of rows) {
      if (!row.copy)
        entryOf(this.#byDay, utcDayOf(row.time), () => []).push((draft) => draft.add(block, row, sign));
    }
  }

  async clearRollups(): Promise<void> {
    const store = this.tx.objectStore('rollups');
    for (const day of await store.getAllKeys()) this.written.set(day, new RollupDraft(day).finish());
    await store.clear();
  }

  /** Brings the roll-ups up to date with what has been counted. */
  async flush(): Promise<void> {
    const store = this.tx.objectStore('rollups');
    const days = [...this.#byDay];
    this.#byDay.clear();
    await Promise.all(
      days.map(async ([day, edits]) => {
        const draft = new RollupDraft(day, await store.get(day));
        for (const edit of edits) edit(draft);
        const rollup = draft.finish();
        await (rollup.series.length > 0 ? store.put(rollup) : store.delete(day));
        this.written.set(day, rollup);
      }),
    );
  }

  async #addToBlock(session: SessionRecord, rows: Row[]): Promise<number> {
    const [first] = rows;
    if (!first) return 0;
    const { origin, sessionId, workspace = '' } = session;
    const [lineage, hour] = [lineageOf(first), hourOf(first)];
    const blocks = this.tx.objectStore('blocks');
    const kin = await blocks.index('kin').getAll([lineage, hour]);
    const own = kin.find((block) => block.origin === origin && block.sessionId === sessionId) ?? {
      origin,
      sessionId,
      workspace,
      lineage,
      hour,
      rows: [],
    };
    const held = new Map<string, { block: Block; row: StoredRow }>();
    const heldElsewhere = new Set<string>();
    for (const block of kin) {
      for (const row of block.rows) {
        if (block.origin === origin) held.set(row.id, { block, row });
        else heldElsewhere.add(row.id);
      }
    }

    const changed = new Set<Block>();
    const keep = (row: StoredRow) => {
      own.rows.push(row);
      held.set(row.id, { block: own, row });
      this.count(own, [row], 1);
      changed.add(own);
    };
    const descendants = new Map<Block, boolean>();
    let added = 0;
    for (const row of rows) {
      const known = held.get(row.id);
      if (!known) {
        keep(heldElsewhere.has(row.id) ? { ...row, copy: true } : row);
        added++;
      } else if (known.block === own) {
        if ((row.toolMs ?? -1) <= (known.row.toolMs ?? -1)) continue;
        known.row.toolMs = row.toolMs;
        changed.add(own);
      } else {
        // A fork that was read before its parent gives back what it had only copied.
        const { block } = known;
        if (!descendants.has(block))
          descendants.set(block, await this.#descendsFrom(block.sessionId, session));
        if (!descendants.get(block)) continue;
        block.rows = block.rows.filter((other) => other !== known.row);
        this.count(block, [known.row], -1);
        changed.add(block);
        keep(known.row);
      }
    }
    await Promise.all([...changed].map((block) => blocks.put(block)));
    return added;
  }

  /** For two sessions that share a request. If one of them has no parent, it is where the request was made. */
  async #descendsFrom(sessionId: string, ancestor: SessionRecord): Promise<boolean> {
    const seen = new Set<string>();
    for (let id: string | undefined = sessionId; id && !seen.has(id);) {
      seen.add(id);
      id = (await this.tx.objectStore('sessions').get([ancestor.origin, id]))?.parentId;
      if (id && (id === ancestor.sessionId || !ancestor.parentId)) return true;
    }
    return false;
  }
}
