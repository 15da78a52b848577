import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { findDsh } from '../../lib/dsh/find.ts';
import { parseStartOptions } from '../../scripts/lib/start-options.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { resolveDsh } from '../../testbed/dsh/install.ts';
import { listen, loopback } from '../../testbed/net.ts';

test.each([
  [[], undefined, 'chrome'],
  [['4000'], 'http://127.0.0.1:4000/', 'chrome'],
  [[' ４０００ ', '--browser', 'Chromium'], 'http://127.0.0.1:4000/', 'chrome'],
  [['--Browser=FIREFOX', 'LocalHost：4000'], 'http://localhost:4000/', 'firefox'],
  [['HTTPS://dsh.test/app/?token=aB', 'firefox'], 'https://dsh.test/app/?token=aB', 'firefox'],
])('npm start reads %j', (args, href, browser) => {
  const options = parseStartOptions(args);
  expect([options.url?.href, options.browser]).toEqual([href, browser]);
});

test('npm start says so when npm has kept --browser for itself', () => {
  expect(() => parseStartOptions([], true)).toThrow('Put -- before it');
});

test.each([
  [['99999'], '"99999" is not an http address'],
  [['ftp://dsh.test'], 'is not an http address'],
  [['--browser', 'safari'], '"safari" is not a browser'],
  [['4000', '--dsh', '0.4.0'], 'takes no address'],
  [['4000', '4001'], 'one address at most'],
])('npm start refuses %j', (args, message) => {
  expect(() => parseStartOptions(args)).toThrow(message);
});

test('a dsh is named by a path, or by a version as people type it', () => {
  const pinnedBin = resolveDsh('0.1.0-rc.8');
  expect([resolveDsh(' V０.1.0-RC.8 '), resolveDsh(pinnedBin)]).toEqual([pinnedBin, pinnedBin]);
  for (const specifier of ['0.4', import.meta.dirname])
    expect(() => resolveDsh(specifier)).toThrow('neither a dsh version nor a launcher');
});

test('real dsh is found while it runs, and no longer', async () => {
  const dsh = await startDsh();
  const url = new URL(loopback(dsh.port) + dsh.entryPath);
  const whileRunning = await findDsh(url);
  await dsh.close();
  expect(whileRunning).toEqual({ dsh: 'ready' });
  expect(await findDsh(url)).toEqual({ dsh: 'absent', reason: expect.stringContaining('nothing answers') });
});

const LOGIN = 'dsh web authentication required; reopen the URL printed by dsh web.';
const LOGIN_PAGE = '<form><span class="wordmark">HARNESS</span></form>';

test.each([
  [401, LOGIN_PAGE, '/', 'needs-login'],
  [401, LOGIN_PAGE, '/?token=a', 'ready'],
  [401, LOGIN, '/', 'needs-login'],
  [401, LOGIN, '/?token=a', 'ready'],
  [401, 'Unauthorized', '/', 'absent'],
  [200, '<title>Another app</title>', '/', 'absent'],
])('HTTP %i with "%s" at %s is %s', async (status, body, path, dsh) => {
  const server = createServer((_, response) => response.writeHead(status).end(body));
  onTestFinished(() => server.close());
  expect(await findDsh(new URL(loopback(await listen(server)) + path))).toMatchObject({ dsh });
});
