import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type Engine, launchEngine } from '../../testbed/browsers/index.ts';
import { startDsh } from '../../testbed/dsh/index.ts';
import { startProxy } from '../../testbed/proxy.ts';
import { startStandIn } from '../../testbed/stand-in/index.ts';

export const WIRES = ['legacy', 'current'] as const;
export const PILL = '#dsh-lifeline >>> [data-pill]';
export const inPanel = (selector) => `#dsh-lifeline-panel >>> ${selector}`;

/** Real dsh on the legacy wire, the stand-in on the current one. It lasts for the running test. */
export async function startHost(wire, options = {}) {
  const host = await (wire === 'legacy' ? startDsh(options) : startStandIn(options));
  onTestFinished(async () => {
    await host.close();
    expect(host.violations ?? []).toEqual([]);
  });
  return host;
}

/** As `startHost`, but one real dsh serves the whole file, since it is slow to start. */
export function useHosts() {
  let dsh: ReturnType<typeof startDsh> | undefined;
  afterAll(async () => (await dsh)?.close());
  return async (wire) => {
    if (wire !== 'legacy') return startHost(wire);
    dsh ??= startDsh();
    const host = await dsh;
    onTestFinished(async () => {
      const { items } = await host.call('session.list', {});
      for (const { sessionId, running } of items) if (running) await host.cancel(sessionId);
    });
    return host;
  };
}

export async function proxyTo(host) {
  const proxy = await startProxy(host.port);
  onTestFinished(() => proxy.close());
  return proxy;
}

/** One browser for the enclosing suite. Its tabs close with the test that opened them. */
export function useEngine(name, options = { extension: true }) {
  let engine: Engine;
  beforeAll(async () => {
    engine = await launchEngine(name, options);
  });
  afterAll(() => engine?.close());
  const closing = (tab) => {
    onTestFinished(() => tab.close().catch(() => {}));
    return tab;
  };
  return {
    get engine() {
      return engine;
    },
    newTab: async (url?) => closing(await engine.newTab(url)),
    extensionPage: async (path) => closing(await engine.openExtensionPage(path)),
  };
}

/** Runs one whole turn. */
export async function converse(host, sessionId, prompt, ...replies) {
  await host.prompt(sessionId, replies.length ? host.provider.script(prompt, ...replies) : prompt);
  await host.idle(sessionId);
}
