const SLICE_MS = 8;

/** A message, because a hidden tab's timers wait a second or more. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/** Calls `visit` for each item, and lets the page have its turn every few milliseconds. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let since = performance.now();
  for (const item of items) {
    visit(item);
    if (performance.now() - since < SLICE_MS) continue;
    await nextTask();
    since = performance.now();
  }
  // Whatever the caller does next should not lengthen the last slice.
  if (performance.now() - since > SLICE_MS / 2) await nextTask();
}
