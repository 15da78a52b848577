import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../lib/util/async.ts';

const RETRY_MS = { first: 1000, atMost: 30_000 };

export type SaveState = { kind: 'idle' | 'saving' | 'saved' } | { kind: 'failed'; reason: string };

/** Saves one field's values in order, skipping those that a newer one has replaced, and tries a failed save again. */
export function useSaver<Value>(save: (value: Value) => Promise<unknown>) {
  const [state, setState] = useState<SaveState>({ kind: 'idle' });
  const latestSave = useRef(save);
  latestSave.current = save;

  const [saver] = useState(() => {
    let wanted: { value: Value } | undefined;
    let isSaving = false;
    let isMounted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;

    async function flush(retryMs = RETRY_MS.first): Promise<void> {
      clearTimeout(timer);
      const attempt = wanted;
      if (!attempt || isSaving) return;
      isSaving = true;
      if (retryMs === RETRY_MS.first) setState({ kind: 'saving' });
      const reason = await latestSave.current(attempt.value).then(() => undefined, messageOf);
      isSaving = false;
      if (wanted !== attempt) return flush();
      if (reason === undefined) wanted = undefined;
      else if (isMounted) timer = setTimeout(flush, retryMs, Math.min(2 * retryMs, RETRY_MS.atMost));
      setState(reason === undefined ? { kind: 'saved' } : { kind: 'failed', reason });
    }

    function drop(): void {
      clearTimeout(timer);
      wanted = undefined;
      setState({ kind: 'idle' });
    }

    return {
      drop,
      flush: () => flush(),
      saveAfter(ms: number, value: Value): void {
        drop();
        wanted = { value };
        timer = setTimeout(() => flush(), ms);
      },
      unmount(): void {
        isMounted = false;
        flush();
      },
    };
  });
  useLayoutEffect(() => saver.unmount, [saver]);
  return { state, ...saver };
}

/**
 * What the user has entered, shown in place of the stored value until that has caught up. So no late reply and no
 * other tab can overwrite it.
 */
export function useDraft<Entry, Value>(stored: Value, state: SaveState, isEditing = false) {
  const [draft, setDraft] = useState<{ entry: Entry; value?: Value }>();
  const storedAtSave = useRef(stored);
  if (state.kind !== 'saved') storedAtSave.current = stored;
  const hasCaughtUp = state.kind === 'saved' && (stored === draft?.value || stored !== storedAtSave.current);
  useEffect(() => {
    if (hasCaughtUp && !isEditing) setDraft(undefined);
  }, [hasCaughtUp, isEditing]);
  return [draft, setDraft] as const;
}
