import { useText } from '../app.ts';
import { Button } from './Button.tsx';

export function CloseButton({ onPress }: { onPress(): void }) {
  return (
    <Button class="quiet icon" aria-label={useText({ en: 'Close', zh: '关闭' })} onPress={onPress}>
      <svg width="12" height="12" viewBox="0 0 12 12" aria-hidden="true">
        <path d="M1 1l10 10M11 1L1 11" stroke="currentColor" stroke-width="1.5" stroke-linecap="round" />
      </svg>
    </Button>
  );
}
