import type { Core } from '../core.ts';
import { type Chunk, isChat, type ModelCall } from '../dsh.ts';
import { wrapModelCalls } from '../evidence.ts';
import { countdown, type Waits } from './waits.ts';

const MINUTE_MS = 60_000;
const STOPPED = {
  type: 'finish',
  reason: { kind: 'aborted', failure: { code: 'ABORTED', message: 'Stopped before the request was sent.' } },
};

/** A provider's requests, in the order of their coming. A session has one at a time, so that order is fair. */
interface Lane {
  queue: ModelCall[];
  lastSentAt: number;
}

/** Delays requests: by the extra interval within a session, and by each provider's limit across all of them. */
export function startPacing(core: Core, waits: Waits): void {
  const { ctx, settings, hook } = core;
  const pacing = hook('pacing');
  const lanes = new Map<string, Lane>();
  const sessionsWithRequests = new Set<string>();

  /** Requests are spread evenly, since providers judge a limit over seconds as well. */
  const gapMs = (provider: string) => {
    const limit = settings.value.rateLimits.find((entry) => entry.provider === provider);
    return limit ? MINUTE_MS / limit.perMinute : 0;
  };

  async function takeTurn(call: ModelCall) {
    const { provider, sessionId, signal } = call;
    const lane = lanes.get(provider) ?? { queue: [], lastSentAt: Number.NEGATIVE_INFINITY };
    lanes.set(provider, lane);
    lane.queue.push(call);
    const leftMs = () => {
      const gap = gapMs(provider);
      return Math.max(0, lane.lastSentAt + gap - performance.now()) + lane.queue.indexOf(call) * gap;
    };
    await waits.wait({ sessionId, provider, reason: 'rate-limit' }, leftMs, signal);
    lane.queue.splice(lane.queue.indexOf(call), 1);
    if (!signal?.aborted) lane.lastSentAt = performance.now();
    waits.poke();
  }

  async function delay(call: ModelCall, isSpaced: boolean) {
    const { provider, sessionId, signal } = call;
    pacing.steppedIn();
    const interval = countdown(() => settings.value.intervalMs);
    if (isSpaced) await waits.wait({ sessionId, provider, reason: 'interval' }, interval, signal);
    await takeTurn(call);
  }

  async function* delayed(call: ModelCall, isSpaced: boolean, next: () => AsyncIterable<Chunk>) {
    await delay(call, isSpaced).catch(pacing.fail);
    // dsh loses the end of a turn whose request reaches its adapter already stopped.
    if (call.signal?.aborted) yield STOPPED;
    else yield* next();
  }

  wrapModelCalls(core, pacing, (call, next) => {
    const isSpaced =
      isChat(call) && sessionsWithRequests.has(call.sessionId) && settings.value.intervalMs > 0;
    if (isChat(call)) sessionsWithRequests.add(call.sessionId);
    return isSpaced || gapMs(call.provider) > 0 ? delayed(call, isSpaced, next) : next();
  });
  ctx.on('session/disposed', (session) => sessionsWithRequests.delete(session.id));
}
