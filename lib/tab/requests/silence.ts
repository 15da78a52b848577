import { peekLastOutput } from '../../dsh/requests/follow.ts';
import { SILENCE_MS } from '../../requests/turn.ts';
import type { HostConnection } from '../connection.ts';
import type { Turns } from './turns.ts';

/** How often a silence that the log cannot end is looked at again. */
const RECHECK_MS = 15_000;

/** Tells `onChange` when a session's model falls silent. The function returned says since when it has been. */
export function watchSilence(
  { host, sessions, signal }: HostConnection,
  turns: Turns,
  onChange: (sessionId: string) => void,
) {
  const watches = new Map<
    string,
    { from: number; timer?: ReturnType<typeof setTimeout>; silentSince?: number }
  >();

  const check = async (sessionId: string) => {
    const watch = watches.get(sessionId);
    const session = sessions.get(sessionId);
    if (!watch || !session?.running || signal.aborted) return;
    const output = await peekLastOutput(host, session);
    if (watches.get(sessionId) !== watch) return;
    const left = output === undefined ? 0 : output + SILENCE_MS - Date.now();
    watch.silentSince = left > 0 ? undefined : (output ?? watch.from);
    if (host.stream) watch.timer = setTimeout(check, Math.max(left, RECHECK_MS), sessionId);
    onChange(sessionId);
  };

  turns.changed.on((sessionId, witnessed) => {
    const turn = turns.get(sessionId);
    const from = turn?.outcome === 'running' ? turn.request.quietSince : undefined;
    if (watches.get(sessionId)?.from === from) return;
    clearTimeout(watches.get(sessionId)?.timer);
    watches.delete(sessionId);
    if (from === undefined) return;
    // The host's clock may differ from ours, so it is asked only about what we did not see happen.
    const left = witnessed ? SILENCE_MS : Math.min(SILENCE_MS, from + SILENCE_MS - Date.now());
    watches.set(sessionId, { from, timer: setTimeout(check, Math.max(0, left), sessionId) });
  }, signal);
  signal.addEventListener('abort', () => {
    for (const { timer } of watches.values()) clearTimeout(timer);
  });

  return (sessionId: string) => watches.get(sessionId)?.silentSince;
}
