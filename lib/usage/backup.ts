import * as v from 'valibot';
import { Id } from '../messages/fields.ts';
import { Preferences } from './preferences.ts';
import { Row, SessionInfo, type SessionRows } from './row.ts';

const FORMAT = 'dsh-lifeline-usage';
const VERSION = 1;
export const MAX_BACKUP_BYTES = 500_000_000;

const Origin = v.pipe(Id, v.url(), v.regex(/^https?:\/\/[^/]+$/));
export const BackupEntry = v.object({ origin: Origin, session: SessionInfo, rows: v.array(Row) });

const Head = v.object({ format: v.literal(FORMAT), version: v.number() });
const Backup = v.object({ preferences: Preferences, entries: v.array(BackupEntry) });
export type Backup = v.InferOutput<typeof Backup>;

export type BackupProblem = {
  problem: 'too-large' | 'not-json' | 'not-a-backup' | 'newer' | 'damaged';
  at?: string;
};

/** The file in pieces, so that no one string has to hold it. */
export async function* backupText(preferences: Preferences, pages: AsyncIterable<SessionRows[]>) {
  yield `{"format":"${FORMAT}","version":${VERSION},"preferences":${JSON.stringify(preferences)},"entries":[`;
  let separator = '\n';
  for await (const page of pages) {
    for (const entry of page) {
      yield separator + JSON.stringify(v.parse(BackupEntry, entry));
      separator = ',\n';
    }
  }
  yield '\n]}\n';
}

/** Checks the whole file, so that nothing of a bad one is ever stored. */
export function readBackup(text: string): Backup | BackupProblem {
  let file: unknown;
  try {
    file = JSON.parse(text);
  } catch {
    return { problem: 'not-json' };
  }
  if (!v.is(Head, file)) return { problem: 'not-a-backup' };
  if (file.version > VERSION) return { problem: 'newer' };
  const backup = v.safeParse(Backup, file, { abortEarly: true });
  return backup.success ? backup.output : { problem: 'damaged', at: v.getDotPath(backup.issues[0]) ?? '' };
}
