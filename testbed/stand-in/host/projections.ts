import { isDeepStrictEqual } from 'node:util';
import type { Route, SessionEvent, Usage } from '../wire/session-events.ts';

interface Values {
  title: string | null;
  tokenUsage: Record<'uncachedInputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheWriteTokens', number>;
  contextPressure: { pressureTokens?: number; contextWindow?: number };
  modelSelection: { lastUsed: Route | null; next: Route | null };
  subagent: { mode: string; label: string; seq: number } | null;
}

function usageIn({ data }: SessionEvent) {
  return data.usage ?? (data.chunk?.type === 'usage' ? data.chunk.usage : undefined);
}

/** The values that the host folds from a session's events. */
export class Projections {
  values: Values = {
    title: null,
    tokenUsage: { uncachedInputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 },
    contextPressure: {},
    modelSelection: { lastUsed: null, next: null },
    subagent: null,
  };
  /** The running attempt's last usage, which its next one replaces. */
  private sample?: Usage;

  /** Folds in one event, and returns the keys that it changed. */
  apply(event: SessionEvent) {
    const before = this.values;
    const changes = { ...this.facts(event), ...this.tokens(event) };
    this.values = { ...before, ...changes };
    const keys = Object.keys(changes) as (keyof Values)[];
    return keys.filter((key) => !isDeepStrictEqual(before[key], this.values[key]));
  }

  private facts({ type, seq, data }: SessionEvent): Partial<Values> | undefined {
    const { modelSelection, contextPressure } = this.values;
    if (data.header) return { modelSelection: { lastUsed: data.header.config, next: data.header.config } };
    switch (type) {
      case 'session/title':
        return { title: String(data.title) };
      case 'model/selection':
        return { modelSelection: { ...modelSelection, next: data as unknown as Route } };
      case 'request/context':
        return { contextPressure: { ...contextPressure, contextWindow: Number(data.contextWindow) } };
      case 'subagent/descriptor':
        return { subagent: { mode: String(data.mode), label: String(data.label), seq } };
    }
  }

  private tokens(event: SessionEvent): Partial<Values> | undefined {
    if (event.type === 'step/start' || event.type === 'llm/retry-started') this.sample = undefined;
    const usage = usageIn(event);
    if (!usage) return;
    const { tokenUsage, contextPressure } = this.values;
    const replaced = this.sample;
    const added = (kind: keyof Usage) => (usage[kind] ?? 0) - (replaced?.[kind] ?? 0);
    this.sample = usage;
    return {
      tokenUsage: {
        ...tokenUsage,
        uncachedInputTokens: tokenUsage.uncachedInputTokens + added('inputTokens'),
        outputTokens: tokenUsage.outputTokens + added('outputTokens'),
        cacheReadTokens: tokenUsage.cacheReadTokens + added('cacheReadTokens'),
      },
      contextPressure: {
        ...contextPressure,
        pressureTokens: usage.inputTokens + (usage.cacheReadTokens ?? 0),
      },
    };
  }
}
