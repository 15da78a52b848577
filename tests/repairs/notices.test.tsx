// @vitest-environment happy-dom
import { signal } from '@preact/signals';
import { cleanup, render } from '@testing-library/preact';
import { afterEach, expect, test } from 'vitest';
import { AppContext } from '../../components/app.ts';
import { Notices } from '../../components/page/Notices.tsx';

afterEach(cleanup);

test.each([
  ['lifeline/history-too-large', '', 'websocketHeartbeatIntervalMs: 30000'],
  ['lifeline/no-answer', '', 'the host never answered'],
  ['lifeline/client-error', '<b>a throw</b>', '<b>a throw</b>'],
  ['session/not-found', '', 'no longer has this session'],
  ['internal', 'signal timed out', 'The request timed out'],
  ['internal', 'corrupt log: bad JSON', 'the host could not read this session'],
])('a history that failed with %s "%s" is explained', (code, message, expected) => {
  const notices = [{ repair: 'stuck-history', kind: 'history-failed', code, message, canRetry: true }];
  const { container } = render(
    <AppContext.Provider value={{ language: 'en', inPage: true }}>
      <Notices tab={{ page: { status: signal({ notices }) } }} />
    </AppContext.Provider>,
  );
  expect(container.textContent).toContain(expected);
  expect(container.querySelector('[data-retry]').textContent).toBe('Try again');
});
