import { inboxText } from '../../lib/i18n/inbox.ts';
import type { Refusal } from '../../lib/requests/card.ts';
import { useText } from '../app.ts';

export function RefusalNote({ refusal }: { refusal: Refusal | undefined }) {
  const { refusals } = useText(inboxText);
  return refusal ? (
    <p class="inbox-refusal small wrap" role="status" data-refusal={refusal.kind}>
      {refusals[refusal.kind]} {refusal.reason}
    </p>
  ) : null;
}
