import type { TappedSocket } from '../link/socket-tap.ts';

/** Any piece of a reply but its finish. One inside a list belongs to a history, or to the event that ends an attempt. */
const DELTA = /^[^[]{0,600}?"chunk":\{"type":"(block|usage|[\w-]+-delta)/;
/** A text cannot hold this, since its quotes are escaped. */
const OWNER = /"(stream|session)Id":"[^"]*"/;
const SAMPLE_MS = 5000;
const BATCH_MS = 500;

/**
 * Gives `read` a socket's frames in order, and at once. Deltas in a run wait, and only each session's newest is read:
 * one by one, between dsh's work on each, they cost several times as much. Returns a function that reads those that wait.
 */
export function readInBatches(
  socket: TappedSocket,
  read: (frame: string, isDelta: boolean, event?: Event) => void,
  isUrgent?: (frame: string) => boolean,
): () => void {
  let waiting: string[] = [];
  let batchUntil = 0;
  const catchUp = () => {
    const newest = waiting.pop();
    if (!newest) return;
    const owner = OWNER.exec(newest)?.[0] ?? newest;
    waiting = waiting.filter((frame) => !frame.includes(owner));
    catchUp();
    read(newest, true);
  };
  socket.reader = (frame, event) => {
    const isDelta = DELTA.test(frame);
    if (isDelta && socket.heardAt < batchUntil && !isUrgent?.(frame)) {
      waiting.push(frame);
    } else {
      batchUntil = isDelta ? socket.heardAt + BATCH_MS : 0;
      catchUp();
      read(frame, isDelta, event);
    }
  };
  return catchUp;
}

/**
 * A reply streams as thousands of deltas. Outside the page it only matters that they have begun, and still come.
 * The function returned tells whether an event of a session is worth passing on.
 */
export function deltaSampler(): (session: string, isDelta: boolean) => boolean {
  const sampledAt = new Map<string, number>();
  return (session, isDelta) => {
    if (!isDelta) sampledAt.delete(session);
    else if (Date.now() - (sampledAt.get(session) ?? 0) < SAMPLE_MS) return false;
    else sampledAt.set(session, Date.now());
    return true;
  };
}
