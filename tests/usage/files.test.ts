import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { exportBackup, exportCsv, importBackup } from '../../components/usage/transfer.ts';
import { parseAmount } from '../../lib/usage/amount.ts';
import { ALIAS, FLASH, preferences, row, startHub } from './support.ts';

async function filledHub() {
  const hub = startHub();
  const rows = [
    row({ input: 1, cacheRead: 1_234_567, output: 3 }),
    row({ provider: 'relay', outcome: 'failed', input: 7 }),
  ];
  await hub.store({ sessionId: 's', title: '修复"登录", 第二步', workspace: '/项目' }, rows);
  await hub.store('s', rows, ALIAS);
  await hub.panel.call(
    'usage.configure',
    preferences({ daily: 5, models: [{ ...FLASH, model: 'x', currency: 'CNY', input: 1, output: 2 }] }),
  );
  return hub;
}

const csvOf = async (hub) =>
  Papa.parse(await (await exportCsv(hub.panel)).text(), { header: true, skipEmptyLines: true }).data;

test('the CSV has each request once, in plain numbers, with unknowns left empty', async () => {
  const hub = await filledHub();
  expect([...(await (await exportCsv(hub.panel)).bytes()).subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
  expect(await csvOf(hub)).toMatchObject([
    {
      session_title: '修复"登录", 第二步',
      cache_read_tokens: '1234567',
      cache_write_tokens: '',
      cost: '0.007411302',
      currency: 'USD',
    },
    { input_tokens: '7', outcome: 'failed', billing: 'unpriced', cost: '' },
  ]);
});

test.each(['=1+1', '+1', '-1', '@A1', ' =1', '\t1', '=A1\n+A2', '＝1'])(
  '%j stays text in a spreadsheet',
  async (text) => {
    const hub = startHub();
    await hub.store({ sessionId: 's', title: text }, [row({ model: text })]);
    expect(await csvOf(hub)).toMatchObject([{ session_title: `'${text}`, model: `'${text}` }]);
  },
);

test.each([';', '\t'])(
  'no formula appears where a spreadsheet also splits cells at %j',
  async (separator) => {
    const hub = startHub();
    await hub.store({ sessionId: 's', title: ['a', '=1+1', ' @A1', '"=2', 'b'].join(separator) }, [row()]);
    const cells = (await (await exportCsv(hub.panel)).text()).split(separator);
    expect(cells).toHaveLength(5);
    expect(cells.filter((cell) => /^[\s"]*[=@]/.test(cell))).toEqual([]);
  },
);

test('a backup restores everything, and merges without doubling', async () => {
  const source = await filledHub();
  const [backup, report, csv] = [
    await exportBackup(source.panel),
    await source.report(),
    await csvOf(source),
  ];
  const hub = startHub();
  expect(await importBackup(hub.panel, backup)).toEqual({ added: 4, known: 0 });
  const savedByNotepad = new Blob([`\uFEFF${(await backup.text()).replaceAll('\n', '\r\n')}`]);
  expect(await importBackup(hub.panel, savedByNotepad)).toEqual({ added: 0, known: 4 });
  expect([await hub.report(), await csvOf(hub)]).toEqual([report, csv]);
  expect((await hub.panel.call('usage.overview', {})).preferences).toMatchObject({
    daily: 5,
    models: [{ model: 'x' }],
  });
});

test.each([
  [(text) => text.slice(0, -20), { problem: 'not-json' }],
  [() => '[]', { problem: 'not-a-backup' }],
  [(text) => text.replace('"version":1', '"version":2'), { problem: 'newer' }],
  [
    (text) => text.replace(/"input":7(?!.*"input":7)/s, '"input":-7'),
    { problem: 'damaged', at: 'entries.1.rows.1.input' },
  ],
  [(text) => text.replace(ALIAS, 'javascript:1'), { problem: 'damaged', at: 'entries.1.origin' }],
])('a bad file changes nothing: %#', async (spoil, problem) => {
  const text = await (await exportBackup((await filledHub()).panel)).text();
  const hub = startHub();
  const before = await hub.panel.call('usage.overview', {});
  expect(await importBackup(hub.panel, new Blob([spoil(text)]))).toEqual(problem);
  expect(await hub.panel.call('usage.overview', {})).toEqual(before);
});

test.each([
  [' 12.5 ', 12.5],
  ['12,5', 12.5],
  ['0,003', 0.003],
  ['１２．５', 12.5],
  ['12。5元', 12.5],
  ['￥ 1,234.50', 1234.5],
  ['1.234,5', 1234.5],
  ['1 000 USD', 1000],
  ['$1,000,000', 1e6],
  ['0.8x', 0.8],
  ['', undefined],
])('the amount %j is %s', (typed, value) => expect(parseAmount(typed)).toEqual({ value }));

test.each([
  ['1,234', 'ambiguous'],
  ['-1', 'not-a-number'],
  ['1.2.3', 'not-a-number'],
  ['$', 'not-a-number'],
  ['0x10', 'not-a-number'],
  ['99999999999', 'too-large'],
])('the amount %j is refused as %s', (typed, problem) => expect(parseAmount(typed)).toEqual({ problem }));
