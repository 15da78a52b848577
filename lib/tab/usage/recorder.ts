import type { HubClient } from '../../hub/client.ts';
import { type Endpoint, READINGS_AT_ONCE, type Reading, ROWS_PER_READING } from '../../usage/reading.ts';

export interface Recorder {
  /** Resolves when it is stored. */
  record(reading: Reading): Promise<void>;
  /** Of reading past sessions. It goes with the next write. */
  setProgress(left: number, total: number): void;
  /** Whether the host has given its list of sessions. */
  setListed(isListed: boolean): void;
}

/** Sends readings to the hub. Those that come during one write share the next, and so its transaction. */
export function createRecorder(
  hub: HubClient,
  hasCompanion: () => boolean | undefined,
  endpoints: () => Promise<Endpoint[]>,
): Recorder {
  const waiting: { reading: Reading; settle(written: Promise<void>): void }[] = [];
  let progress: { left: number; total: number } | undefined;
  let isUnlisted = false;
  let hasNews = false;
  let isWriting = false;

  async function send(readings: Reading[]): Promise<void> {
    const companion = hasCompanion();
    const facts = {
      isUnlisted,
      ...(progress && { progress }),
      ...(companion !== undefined && { hasCompanion: companion }),
    };
    progress = undefined;
    hasNews = false;
    const hasRows = readings.some(({ rows }) => rows.length > 0);
    await hub.call('usage.record', { readings, endpoints: hasRows ? await endpoints() : [], ...facts });
  }

  async function write(): Promise<void> {
    if (isWriting) return;
    isWriting = true;
    while (waiting.length > 0 || hasNews) {
      let rows = 0;
      const over = waiting.findIndex(({ reading }, index) => {
        rows += reading.rows.length;
        return rows > ROWS_PER_READING || index === READINGS_AT_ONCE;
      });
      const batch = waiting.splice(0, over < 0 ? waiting.length : Math.max(1, over));
      const written = send(batch.map(({ reading }) => reading));
      for (const { settle } of batch) settle(written);
      await written.catch(() => {});
    }
    isWriting = false;
  }

  return {
    record: (reading) =>
      new Promise((settle) => {
        waiting.push({ reading, settle });
        write();
      }),
    setProgress(left, total) {
      progress = { left, total };
      hasNews = true;
      write();
    },
    setListed(isListed) {
      hasNews ||= isUnlisted === isListed;
      isUnlisted = !isListed;
      write();
    },
  };
}
