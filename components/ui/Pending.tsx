import { commonText } from '../../lib/i18n/common.ts';
import { useText } from '../app.ts';

/** Stands in for a view whose query has no answer yet, or has failed and is being tried again. */
export function Pending({ error }: { error?: string }) {
  const text = useText(commonText);
  return (
    <div class="empty stack" role="status" data-pending={error === undefined ? 'loading' : 'failed'}>
      {error === undefined ? (
        <p class="muted">{text.loading}</p>
      ) : (
        <>
          <h2>{text.couldNotLoad}</h2>
          <p class="muted">{text.tryingAgain}</p>
          <p class="muted small wrap">{error}</p>
        </>
      )}
    </div>
  );
}
