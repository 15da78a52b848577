import type { HubClient } from '../../lib/hub/client.ts';
import type { BlockKey } from '../../lib/store/usage.ts';
import { type BackupProblem, backupText, MAX_BACKUP_BYTES, readBackup } from '../../lib/usage/backup.ts';
import { CSV_HEAD, csvLines, type ExportedRows } from '../../lib/usage/csv.ts';
import { mergePreferences } from '../../lib/usage/preferences.ts';
import type { SessionRows } from '../../lib/usage/row.ts';

const IMPORTED_AT_ONCE = 10_000;

async function* pagesOfRows(hub: HubClient, withCopies: boolean): AsyncGenerator<ExportedRows[]> {
  let after: BlockKey | undefined;
  do {
    const { entries, next } = await hub.call('usage.rows', { after, withCopies });
    yield entries;
    after = next;
  } while (after);
}

export async function exportCsv(hub: HubClient): Promise<Blob> {
  const parts: BlobPart[] = [CSV_HEAD];
  for await (const page of pagesOfRows(hub, false)) parts.push(new Blob([csvLines(page)]));
  return new Blob(parts, { type: 'text/csv;charset=utf-8' });
}

export async function exportBackup(hub: HubClient): Promise<Blob> {
  const { preferences } = await hub.call('usage.overview', {});
  const parts: BlobPart[] = [];
  for await (const text of backupText(preferences, pagesOfRows(hub, true))) parts.push(text);
  return new Blob(parts, { type: 'application/json' });
}

function* inBatches(entries: SessionRows[]): Generator<SessionRows[]> {
  let batch: SessionRows[] = [];
  let size = 0;
  for (const entry of entries) {
    batch.push(entry);
    size += entry.rows.length + 1;
    if (size < IMPORTED_AT_ONCE) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

export async function importBackup(
  hub: HubClient,
  file: Blob,
): Promise<{ added: number; known: number } | BackupProblem> {
  const backup =
    file.size > MAX_BACKUP_BYTES ? ({ problem: 'too-large' } as const) : readBackup(await file.text());
  if ('problem' in backup) return backup;
  let added = 0;
  for (const batch of inBatches(backup.entries)) added += await hub.call('usage.import', batch);
  const { preferences } = await hub.call('usage.overview', {});
  await hub.call('usage.configure', mergePreferences(preferences, backup.preferences));
  return { added, known: backup.entries.reduce((sum, { rows }) => sum + rows.length, -added) };
}
