import copyText from 'copy-text-to-clipboard';
import { useEffect, useState } from 'preact/hooks';
import { doctorText } from '../../lib/i18n/doctor.ts';
import { useText } from '../app.ts';
import { Button } from './Button.tsx';

const CONFIRM_MS = 2000;

/** Works on plain http too, where there is no clipboard API. A browser that refuses gets the text to select. */
export function CopyButton({ content, label, ...props }: { content: string; label: string; class?: string }) {
  const text = useText(doctorText);
  const [outcome, setOutcome] = useState<'copied' | 'refused'>();
  useEffect(() => {
    if (outcome !== 'copied') return;
    const timer = setTimeout(() => setOutcome(undefined), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  return (
    <>
      <Button
        data-copy
        aria-live="polite"
        onPress={() => setOutcome(copyText(content) ? 'copied' : 'refused')}
        {...props}
      >
        {outcome === 'copied' ? text.copied : label}
      </Button>
      {outcome === 'refused' && (
        <label class="doctor-by-hand small">
          {text.copyByHand}
          <textarea readOnly rows={5} value={content} />
        </label>
      )}
    </>
  );
}
