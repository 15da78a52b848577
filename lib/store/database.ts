/** Gives one connection, and a new one after a failed opening or once the browser has closed it. */
export function keptOpen<Database extends EventTarget>(
  open: () => Promise<Database>,
): () => Promise<Database> {
  let opening: Promise<Database> | undefined;
  const connect = async () => {
    const db = await open();
    db.addEventListener('close', () => (opening = undefined));
    return db;
  };
  return () =>
    (opening ??= connect().catch((error) => {
      opening = undefined;
      throw error;
    }));
}

type Transaction = Pick<IDBTransaction, 'abort' | 'error'> & { done: Promise<void> };

/** All of `change` is stored, or none of it. IndexedDB by itself would commit what came before a throw. */
export async function transact<Tx extends Transaction, Result>(
  tx: Tx,
  change: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  const work = async () => {
    try {
      return await change(tx);
    } catch (error) {
      try {
        tx.abort();
      } catch {
        // It has ended by itself.
      }
      throw tx.error ?? error;
    }
  };
  const [result] = await Promise.all([work(), tx.done]);
  return result;
}
