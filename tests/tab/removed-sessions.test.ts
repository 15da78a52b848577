import * as v from 'valibot';
import { expect, test } from 'vitest';
import { currentHost } from '../../lib/dsh/current/host.ts';
import { SessionDirectory } from '../../lib/tab/sessions.ts';

const ROW = { sessionId: 'a', updatedAt: 1, running: false };

test.each([
  ['removed, and still stored', 'api-session/removed', 'a', true, 'unloaded'],
  ['removed, and gone', 'api-session/removed', 'a', false, 'deleted'],
  ['added with no agent', 'api-session/added', { ...ROW, agentAvailable: false }, true, 'unloaded'],
])('a session that is %s', async (_name, event, subject, isStored, expectedKind) => {
  let items = [ROW];
  const host = currentHost(async (endpoint, _payload, schema) =>
    v.parse(schema, endpoint === 'session/list' ? { items } : items.length > 0 ? { values: {} } : null),
  );
  const sessions = new SessionDirectory(host, new AbortController().signal);
  await sessions.refresh();
  items = isStored ? items : [];
  const notice = new Promise((resolve) => host.notices.on(resolve));
  host.accept({ value: { type: 'emit', event, args: [subject] } });
  expect([await notice, !!sessions.get('a')]).toEqual([{ kind: expectedKind, sessionId: 'a' }, isStored]);
});
