import type { TestBrowser } from '../../testbed/browsers/index.ts';
import { descendants, onOneCpu, readProc } from './processes.ts';

const pageProcesses = ({ browser }: TestBrowser) =>
  descendants(String(browser.process()?.pid)).filter(
    (pid) =>
      /--type=renderer/.test(readProc(`${pid}/cmdline`)) ||
      /^(Isolated Web|Web Content)/.test(readProc(`${pid}/comm`)),
  );

const spentMs = (pid: string) => Number.parseInt(readProc(`${pid}/task/${pid}/schedstat`), 10) / 1e6;

/** For each browser, the CPU milliseconds that its busiest page's main thread spends during `work`, as Linux counts them. */
export function mainThreadMs(browsers: TestBrowser[], work: () => Promise<unknown>): Promise<number[]> {
  const pages = browsers.map(pageProcesses);
  return onOneCpu(pages.flat(), async () => {
    const before = new Map(pages.flat().map((pid) => [pid, spentMs(pid)]));
    await work();
    return pages.map((pids) => Math.max(...pids.map((pid) => spentMs(pid) - (before.get(pid) ?? 0) || 0)));
  });
}
