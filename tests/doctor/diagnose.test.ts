import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../lib/doctor/diagnose.ts';
import { reportOf } from '../../lib/doctor/report.ts';
import { snippetsFor } from '../../lib/dsh/snippets.ts';
import { doctorText } from '../../lib/i18n/doctor.ts';

const NOW = 1_800_000_000_000;

function evidence({ record = {}, status = {}, page = {}, host = {}, ...rest } = {}) {
  return {
    time: NOW,
    baseUrl: 'https://private.example/secret-path/',
    online: true,
    page: {
      boot: { state: 'started' },
      secure: true,
      gaps: [],
      record: {
        timeline: [],
        roundTrips: [4],
        gaps: [],
        carrier: 'alive',
        history: { state: 'open' },
        ...record,
      },
      ...page,
    },
    host: { call: { outcome: 'ok', status: 200, ms: 3 }, sockets: [], settingsRefused: false, ...host },
    status: { wire: 'legacy', link: 'live', late: false, repairs: [], notices: [], ...status },
    ...rest,
  };
}
const found = (parts) => diagnose(evidence(parts)).findings.map(({ id, about }) => [id, ...about].join(' '));

/** Each drop is `[seconds lived, seconds quiet]`. */
const dropping = (drops, more = {}) => ({
  record: {
    timeline: drops.map(([lived, quiet]) => ({
      kind: 'drop',
      time: NOW - 1000,
      code: 1006,
      livedMs: lived * 1000,
      quietMs: quiet * 1000,
      awaitingHistory: false,
      ...more,
    })),
  },
});

describe('drops', () => {
  const idle = [
    [95, 90],
    [300, 90.4],
    [91, 89.8],
  ];
  test.each([
    ['an idle timeout, however long the link was busy', dropping(idle), ['regular-drops 90 s']],
    [
      'a fixed lifetime, however busy the link',
      dropping([
        [60, 1],
        [61, 17],
        [60, 0],
      ]),
      ['regular-drops 61 s'],
    ],
    [
      'no pattern',
      dropping([
        [12, 1],
        [40, 30],
        [3, 3],
      ]),
      ['frequent-drops 12 s 40 s 3 s'],
    ],
    ['two could be chance', dropping(idle.slice(1)), []],
    ['our own closes', dropping(idle, { code: 4900 }), []],
    ['a pattern that ended long ago', dropping(idle, { time: NOW - 3_600_000 }), []],
    [
      'the legacy wire has no heartbeat',
      dropping([
        [5, 5],
        [5, 5],
        [5, 5],
      ]),
      ['regular-drops 5 s'],
    ],
  ])('%s', (_name, parts, expected) => expect(found(parts)).toEqual(expected));
});

test('an absent companion is no fault, but another version and a loose hook are', () => {
  expect(diagnose(evidence({ companion: { kind: 'absent' } }))).toMatchObject({
    verdict: 'ready',
    notes: [{ id: 'companion-absent' }],
  });
  expect(found({ companion: { kind: 'other-version', version: '9.0.0' } })).toEqual([
    'companion-version 9.0.0',
  ]);
  const hooks = ['active', 'not-needed', 'no-match', 'failed'].map((state) => ({ id: state, state }));
  expect(found({ companion: { kind: 'ready', hooks } })).toEqual(['companion-hook no-match failed']);
});

test('a cause hides what only follows from it', () => {
  const status = { link: 'down', repairs: [{ id: 'dead-link', state: 'no-match', count: 0 }] };
  expect(found({ status, host: { call: { outcome: 'unreachable' } } })).toEqual(['host-down']);
});

test('calls that hang while sockets work are not a host that is down', () => {
  const host = { call: { outcome: 'timeout' }, sockets: [{ route: '/api/remote.mux', outcome: 'ok' }] };
  expect(found({ host })).toEqual(['http-blocked']);
});

test('a missing API is named before the module that it broke', () => {
  const page = { gaps: ['Iterator'], boot: { state: 'failed', modules: ['preview'], message: '' } };
  expect(found({ page })).toEqual(['missing-api Iterator', 'module-failed preview']);
});

test('no free text from the page or the host, and no part of the address, reaches a report', async () => {
  await fc.assert(
    fc.property(fc.string(), fc.constantFrom('en', 'zh'), (noise, language) => {
      const secret = `LEAK words ${noise}`;
      const parts = {
        record: { history: { state: 'error', code: secret, message: secret } },
        status: {
          openSessionId: secret,
          repairs: [{ id: secret, state: 'failed', reason: secret, count: 1 }],
        },
        companion: { kind: 'other-version', version: secret },
      };
      const failedBoot = { page: { boot: { state: 'failed', modules: [secret], message: secret } } };
      for (const given of [parts, failedBoot])
        expect(reportOf(evidence(given), doctorText[language], 'Browser/1')).not.toMatch(
          /LEAK|private|secret-path/,
        );
    }),
    { seed: 7 },
  );
});

test('a report keeps the names that a maintainer needs', () => {
  const modules = ['@deepseek-ai/dsh-client-ui-sidebar-documentpreview'];
  const parts = {
    page: { boot: { state: 'failed', modules, message: '' } },
    host: { sockets: [{ route: '/api/remote.mux', outcome: 'refused' }] },
  };
  const report = reportOf(evidence(parts), doctorText.en, 'Browser/1');
  for (const name of [...modules, '/api/remote.mux']) expect(report).toContain(`\`${name}\``);
});

test('an address stays text in the lines to paste', () => {
  const snippets = snippetsFor('http://a$(id);b.test:81/x;y$z/');
  expect(snippets['trusted-host'].text).toBe("dsh web --trusted-host 'a$(id);b.test:81'");
  expect(snippets.nginx.text).toMatch(/^location \/ \{/);
});
