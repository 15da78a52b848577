import { useState } from 'preact/hooks';
import { commonText } from '../../lib/i18n/common.ts';
import { holdText } from '../../lib/i18n/companion.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import type { Card, ModelChoice } from '../../lib/requests/card.ts';
import { isSameRoute } from '../../lib/requests/turn.ts';
import { useHubQuery, useIsFromUser, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';

/** Offers the host's models, but for the one that failed. */
export function ModelPicker({ card, onPick }: { card: Card; onPick(choice: ModelChoice): void }) {
  const text = useText(inboxText);
  const { loading } = useText(commonText);
  const { retryWith } = useText(holdText);
  const { data: catalog, error } = useHubQuery('inbox.models', { origin: card.origin }, 'policy');
  const [picked, pick] = useState<string>();
  const isFromUser = useIsFromUser();
  if (error) return <RefusalNote refusal={{ kind: 'host', reason: error }} />;
  if (catalog === null) return <RefusalNote refusal={{ kind: 'no-tab' }} />;
  if (!catalog) return <p class="muted small">{loading}</p>;

  const choices = catalog.groups
    .flatMap((group) =>
      group.models.map(({ id, name }) => ({
        key: `${group.id}/${id}`,
        label: `${group.name} · ${name}`,
        route: { provider: group.id, model: id },
      })),
    )
    .filter(({ route }) => !card.route || !isSameRoute(route, card.route));
  const choice = choices.find(({ key }) => key === picked) ?? choices[0];
  if (!choice) return <p class="muted small">{text.noModels}</p>;
  const mayChangeDefault = !card.hold && !catalog.restoresDefault;
  return (
    <div class="inbox-picker stack">
      <select
        class="inbox-input"
        aria-label={text.model}
        value={choice.key}
        onChange={(event) => {
          if (isFromUser(event)) pick(event.currentTarget.value);
          else event.currentTarget.value = choice.key;
        }}
      >
        {choices.map(({ key, label }) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
      </select>
      {mayChangeDefault && <p class="small">{text.changesDefault}</p>}
      <Button
        class="primary"
        data-action="continue-with"
        onPress={() => onPick({ route: choice.route, mayChangeDefault })}
      >
        {card.hold ? retryWith : mayChangeDefault ? text.continueAndChange : text.continueWith}
      </Button>
    </div>
  );
}
