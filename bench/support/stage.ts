import type { Tab } from '../../testbed/browsers/index.ts';
import type { TestHost } from '../../testbed/host.ts';

export async function sessionSaying(host: TestHost, text: string): Promise<string> {
  const sessionId = await host.createSession('Benchmark');
  await host.prompt(sessionId, host.provider.script(`Speak ${sessionId}`, { kind: 'text', text }));
  await host.idle(sessionId);
  return sessionId;
}

/** When the transcript came to hold `text`, by the page's clock, or `Infinity`. */
export const shownAt = async (tab: Tab, text: string, limitMs = 40_000) =>
  (await tab.evaluate(
    (text, limitMs) =>
      new Promise<number | null>((resolve) => {
        const giveUpAt = Date.now() + limitMs;
        const look = () => {
          if (document.querySelector('[data-chat-flow]')?.textContent.includes(text)) resolve(Date.now());
          else if (Date.now() > giveUpAt) resolve(null);
          else setTimeout(look, 10);
        };
        look();
      }),
    text,
    limitMs,
  )) ?? Infinity;
