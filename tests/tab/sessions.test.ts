import { expect, test } from 'vitest';
import { SessionDirectory } from '../../lib/tab/sessions.ts';
import { Emitter } from '../../lib/util/emitter.ts';

test('a notice that overtakes a listing is not undone by it', async () => {
  const listing = Promise.withResolvers();
  const asked = Promise.withResolvers();
  const host = { notices: new Emitter(), listSessions: () => asked.resolve() ?? listing.promise };
  const sessions = new SessionDirectory(host, new AbortController().signal);
  const listed = sessions.refresh();
  await asked.promise;
  host.notices.emit({ kind: 'running', sessionId: 's', running: false });
  listing.resolve([{ sessionId: 's', updatedAt: 1, running: true }]);
  await listed;
  expect(sessions.get('s').running).toBe(false);
});
