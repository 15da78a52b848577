import { INSTALL_COMMAND, PROTOCOL } from '../../lib/companion/names.ts';
import type { CompanionSummary } from '../../lib/hub/inbox/companion.ts';
import { holdText } from '../../lib/i18n/companion.ts';
import { useText } from '../app.ts';
import { CopyButton } from '../ui/CopyButton.tsx';

/** What a host is missing for want of a companion that this extension can talk to. */
export function CompanionHint({ companion }: { companion: CompanionSummary | undefined }) {
  const text = useText(holdText);
  if (!companion || companion.kind === 'ready') return null;
  const isOther = companion.kind === 'other-version';
  if (isOther && companion.protocol > PROTOCOL) {
    return (
      <p class="inbox-notice small wrap" data-companion={companion.kind}>
        {text.newerCompanion(companion.version)}
      </p>
    );
  }
  return (
    <details class="companion-hint small" data-companion={companion.kind} open={isOther}>
      <summary class="muted wrap">{isOther ? text.olderCompanion(companion.version) : text.wouldAdd}</summary>
      <p class="muted">{text.howToInstall}</p>
      <code class="wrap">{INSTALL_COMMAND}</code>
      <div class="row wraps">
        <p class="grow muted">{text.thenRestart}</p>
        <CopyButton content={INSTALL_COMMAND} label={text.copyCommand} />
      </div>
    </details>
  );
}
