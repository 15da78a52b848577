import { keptOpen, transact } from '../../store/database.ts';
import { type BlockKey, blockKeyOf, type Database, openDatabase, STORES } from '../../store/usage.ts';
import type { Range } from '../../usage/days.ts';
import { PRICES_DATE } from '../../usage/prices.ts';
import { CELL_SIZE } from '../../usage/rollup.ts';
import { serialized } from '../../util/async.ts';
import { Change } from './change.ts';
import { RollupCache } from './rollup-cache.ts';

/** Roll-ups are split by the price list's steps, so a new list needs new ones. */
const LAYOUT = `${CELL_SIZE} ${PRICES_DATE}`;
export const BLOCKS_AT_ONCE = 200;

export const keysAfter = (key: BlockKey | undefined) => key && IDBKeyRange.lowerBound(key, true);

/** The database, with its writes one at a time and all or nothing, and its roll-ups kept at hand. */
export function createStore() {
  const cache = new RollupCache();

  async function commit<Result>(db: Database, run: (change: Change) => Promise<Result>): Promise<Result> {
    const change = new Change(db.transaction(STORES, 'readwrite'));
    const { result, revision, next } = await transact(change.tx, async (tx) => {
      const result = await run(change);
      await change.flush();
      const revision = await tx.objectStore('meta').get('revision');
      const next = Number(revision ?? 0) + 1;
      await tx.objectStore('meta').put(next, 'revision');
      return { result, revision, next };
    });
    cache.advance(revision, next, change.written);
    return result;
  }

  async function rebuild(change: Change): Promise<void> {
    const { tx } = change;
    await change.clearRollups();
    for (let after: BlockKey | undefined; ;) {
      const blocks = await tx.objectStore('blocks').getAll(keysAfter(after), BLOCKS_AT_ONCE);
      const last = blocks.at(-1);
      if (!last) break;
      for (const block of blocks) change.count(block, block.rows, 1);
      await change.flush();
      after = blockKeyOf(last);
    }
    await tx.objectStore('meta').put(LAYOUT, 'layout');
  }

  const open = keptOpen(async () => {
    const db = await openDatabase();
    cache.clear();
    if ((await db.get('meta', 'layout')) !== LAYOUT) await commit(db, rebuild);
    return db;
  });

  const inTurn = serialized((task: () => Promise<unknown>) => task()) as <Result>(
    task: () => Promise<Result>,
  ) => Promise<Result>;

  return {
    open,
    write: <Result>(run: (change: Change) => Promise<Result>) =>
      inTurn(async () => commit(await open(), run)),
    rollupsIn: async (range: Range) => cache.read(await open(), range),
  };
}

export type Store = ReturnType<typeof createStore>;
