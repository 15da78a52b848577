import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Core } from '../host/core.ts';
import { CONTEXT_WINDOW } from '../host/providers.ts';
import type { Session } from '../host/session.ts';
import { sleep } from '../wire/async.ts';
import type { Block, Chunk, Failure, Route } from '../wire/session-events.ts';
import { callModel } from './model-call.ts';
import { planRetry } from './retry-policy.ts';

export interface Step {
  core: Core;
  session: Session;
  place: { turn: number; step: number };
  stop: AbortSignal;
}

interface Outcome {
  content: Block[];
  failure?: Failure;
}

/** The route is logged when it changes, not for each request. */
function chooseRoute({ core, session }: Step) {
  const { lastUsed, next } = session.projections.values.modelSelection;
  const route = next ?? core.settings.defaultRoute;
  if (!isDeepStrictEqual(route, lastUsed)) {
    session.append('request/header', { header: { config: route }, reason: lastUsed ? 'change' : 'initial' });
    session.append('request/context', {
      provider: route.provider,
      model: route.model,
      contextWindow: CONTEXT_WINDOW,
    });
  }
  return route;
}

/** One model call, each chunk of which is logged as it comes. */
async function attempt({ core, session, place, stop }: Step, { provider, model }: Route): Promise<Outcome> {
  const chunks: Chunk[] = [];
  const seqs: number[] = [];
  for await (const chunk of callModel(core.providerUrl, session, model, stop)) {
    chunks.push(chunk);
    seqs.push(session.append('assistant/chunk', { ...place, chunk }).seq);
  }
  const finish = chunks.find((chunk) => chunk.type === 'finish')?.reason;
  const usage = chunks.find((chunk) => chunk.type === 'usage')?.usage;
  const text = chunks.map((chunk) => (chunk.type === 'text-delta' ? chunk.text : '')).join('');
  const content: Block[] = text
    ? [{ type: 'text', text }]
    : chunks.flatMap((chunk) => (chunk.type === 'block-end' ? chunk.block : []));

  if (finish?.failure || content.length === 0) return { content: [], failure: finish?.failure };
  const message = {
    id: randomUUID(),
    role: 'assistant' as const,
    content,
    source: { kind: 'model', provider, model },
  };
  const extras = { ...(usage && { usage }), ...(!finish && { interrupted: true }) };
  session.say('assistant/message', { ...place, message, ...extras }, seqs);
  return { content };
}

/** Calls the model until it answers, the provider's retry policy gives up, or the turn is stopped. */
export async function requestReply(step: Step): Promise<Outcome> {
  const { core, session, place, stop } = step;
  const route = chooseRoute(step);
  const retryId = randomUUID();
  for (let retry = 1; ; retry++) {
    const outcome = await attempt(step, route);
    const plan =
      outcome.failure && planRetry(core.settings.retryPolicy(route.provider), outcome.failure, retry);
    if (!plan) return outcome;
    session.append('llm/retry', { retryId, ...place, provider: route.provider, ...plan });
    await sleep(plan.delayMs, stop);
    if (stop.aborted) return outcome;
    session.append('llm/retry-started', { retryId, ...place, retry });
  }
}
