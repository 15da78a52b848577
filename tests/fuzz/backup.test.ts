import * as fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { importBackup } from '../../components/usage/transfer.ts';
import { BackupEntry } from '../../lib/usage/backup.ts';
import { Preferences } from '../../lib/usage/preferences.ts';
import { fuzz, mutated } from '../support/fuzz.ts';
import { FLASH, ORIGIN, preferences, row } from '../usage/support.ts';

const BACKUP = {
  format: 'dsh-lifeline-usage',
  version: 1,
  preferences: preferences({ daily: 5, models: [{ ...FLASH, currency: 'CNY', input: 1, output: 2 }] }),
  entries: [
    {
      origin: ORIGIN,
      session: { sessionId: 's', title: 'A title' },
      rows: [row({ input: 1, durationMs: 2 })],
    },
  ],
};

test('a backup is refused before the hub hears of it, or is all that the hub accepts', async () => {
  const outcomes = new Set();
  await fuzz(
    fc.asyncProperty(mutated([BACKUP]), async (text) => {
      let calls = 0;
      const call = async (name, input) => {
        calls++;
        if (name === 'usage.overview') return { preferences: preferences() };
        const sent = JSON.parse(JSON.stringify(input));
        if (name === 'usage.configure') return void v.parse(Preferences, sent);
        return v.parse(v.array(BackupEntry), sent).map(({ origin }) => new URL(origin)).length;
      };
      const result = await importBackup({ call }, { size: text.length, text: async () => text });
      outcomes.add(result.problem);
      expect(calls === 0).toBe('problem' in result);
    }),
  );
  expect([...outcomes]).toEqual(expect.arrayContaining([undefined, 'not-json', 'not-a-backup', 'damaged']));
});
