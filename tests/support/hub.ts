import type { BrowserTab, TestBrowser } from '../../testbed/browsers/index.ts';

type Runtime = { runtime: { sendMessage(message: object): Promise<{ value?: unknown; error?: string }> } };

/** Calls the real hub from one of the extension's pages. */
export const callHub = (page: BrowserTab, call: string, input: object = {}) =>
  page.evaluate(
    async (call, input) => {
      const { runtime } = (globalThis as unknown as { chrome: Runtime }).chrome;
      const reply = await runtime.sendMessage({ toHub: { call, input } });
      if (reply.error) throw new Error(reply.error);
      return reply.value;
    },
    call,
    input,
  );

/** Chromium's service worker, unless it is stopped. */
export const findWorker = ({ browser }: TestBrowser) =>
  browser
    .targets()
    .find((target) => target.type() === 'service_worker')
    ?.worker();
