/**
 * Runs `look` when the returned function is called, and again after as many milliseconds as each run gives. So a
 * watcher is prompted by events, looks closely while something is amiss, and otherwise leaves the page alone.
 */
export function poll(look: () => number | undefined, lifetime: AbortSignal): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const run = () => {
    const ms = lifetime.aborted ? undefined : look();
    clearTimeout(timer);
    if (ms) timer = setTimeout(run, ms);
  };
  lifetime.addEventListener('abort', run);
  return run;
}
