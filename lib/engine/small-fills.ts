import { anySignal } from 'any-signal';
import copyText from 'copy-text-to-clipboard';
import { v4 } from 'uuid';
import { lacks, SMALL_GAPS, type SmallGap } from './gaps.ts';

function define(owner: object, key: string, value: unknown): void {
  Object.defineProperty(owner, key, { value, configurable: true, writable: true });
}

const FILLS: Record<SmallGap, () => void> = {
  // Given no options, the library would call `crypto.randomUUID` itself.
  'crypto.randomUUID': () => define(crypto, 'randomUUID', () => v4({})),
  'navigator.clipboard': () =>
    define(navigator, 'clipboard', {
      async writeText(text: string) {
        if (!copyText(String(text))) throw new DOMException('Copying was refused.', 'NotAllowedError');
      },
    }),
  'AbortSignal.any': () =>
    define(AbortSignal, 'any', ([...signals]: Iterable<AbortSignal>) => {
      // Of several that are aborted already, the standard takes the first one's reason and the library the last.
      const aborted = signals.find((signal) => signal.aborted);
      return anySignal(aborted ? [aborted] : signals);
    }),
};

export function fillSmallGaps(): void {
  for (const gap of SMALL_GAPS.filter(lacks)) FILLS[gap]();
}
