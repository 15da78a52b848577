import type { LinkState } from '../lib/link/link.ts';

const TONES: Record<LinkState | 'limited', string> = {
  connecting: '',
  live: 'ok',
  limited: 'warn',
  reconnecting: 'warn',
  down: 'bad',
};

export function LinkDot({ state }: { state: keyof typeof TONES }) {
  return <span class={`dot ${TONES[state]}`} />;
}
