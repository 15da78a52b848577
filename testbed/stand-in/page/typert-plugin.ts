import type { Context } from '@deepseek-ai/cordis';

interface ScopeAdapter {
  resolve(id: string): unknown;
}

const adapters = new Map<string, ScopeAdapter>();

const typert = {
  contexts: {
    registerClient: (name: string, adapter: ScopeAdapter) => void adapters.set(name, adapter),
    getClient: (name: string) => adapters.get(name),
  },
};

export type Typert = typeof typert;

export function apply(ctx: Context) {
  ctx.provide('typert', typert);
}
