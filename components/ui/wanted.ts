import { useEffect, useState } from 'preact/hooks';

/** A saved value that has not come back by then was overwritten elsewhere. */
const CATCH_UP_MS = 5000;

/**
 * Shows a change at once, and until the stored value has caught up with it, so that the next change builds on it.
 * One that cannot be saved is taken back.
 */
export function useWanted<Value>(stored: Value, save: (value: Value) => Promise<unknown>) {
  const [wanted, setWanted] = useState<{ value: Value; isSaved?: boolean }>();
  const isStored = JSON.stringify(wanted?.value) === JSON.stringify(stored);
  useEffect(() => {
    if (!wanted?.isSaved) return;
    const drop = () => setWanted((newest) => (newest === wanted ? undefined : newest));
    const timer = setTimeout(drop, isStored ? 0 : CATCH_UP_MS);
    return () => clearTimeout(timer);
  }, [wanted, isStored]);

  async function want(value: Value): Promise<void> {
    const change = { value };
    const settle = (next: typeof wanted) => setWanted((newest) => (newest === change ? next : newest));
    setWanted(change);
    try {
      await save(value);
      settle({ value, isSaved: true });
    } catch (error) {
      settle(undefined);
      throw error;
    }
  }
  return [wanted ? wanted.value : stored, want] as const;
}
