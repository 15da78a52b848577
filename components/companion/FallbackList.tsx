import { useState } from 'preact/hooks';
import { MAX_FALLBACKS } from '../../lib/companion/settings.ts';
import { companionSettingsText } from '../../lib/i18n/companion.ts';
import { isSameRoute, type Route } from '../../lib/requests/turn.ts';
import { useText } from '../app.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { useWanted } from '../ui/wanted.ts';
import { routeName } from './hooks.ts';

interface Props {
  stored: Route[];
  offered: Route[];
  save(routes: Route[]): Promise<unknown>;
}

export function FallbackList({ stored, offered, save }: Props) {
  const [routes, setRoutes] = useWanted(stored, save);
  const text = useText(companionSettingsText);
  const [run, refusal] = useAction();
  const [picked, pick] = useState<string>();
  const unused = offered.filter((route) => !routes.some((used) => isSameRoute(used, route)));
  const next = unused.find((route) => routeName(route) === picked) ?? unused[0];
  const without = (index: number) => routes.toSpliced(index, 1);
  return (
    <div class="companion-fallbacks stack" data-fallbacks>
      <div>
        <p>{text.fallbacks}</p>
        <p class="muted small">{text.fallbacksHint}</p>
      </div>
      {routes.map((route, index) => (
        <div key={routeName(route)} class="row" data-route={route.model}>
          <span class="grow wrap small numeric">
            {index + 1}. {routeName(route)}
          </span>
          {index > 0 && (
            <Button
              class="quiet icon"
              aria-label={text.moveUp(routeName(route))}
              onPress={() => run(setRoutes(without(index).toSpliced(index - 1, 0, route)))}
            >
              ↑
            </Button>
          )}
          <Button
            class="quiet icon"
            aria-label={text.remove(routeName(route))}
            onPress={() => run(setRoutes(without(index)))}
          >
            ×
          </Button>
        </div>
      ))}
      {next && routes.length < MAX_FALLBACKS && (
        <div class="row">
          <select
            class="inbox-input grow"
            aria-label={text.routeToAdd}
            value={routeName(next)}
            onChange={({ currentTarget }) => pick(currentTarget.value)}
          >
            {unused.map(routeName).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <Button data-action="add-fallback" onPress={() => run(setRoutes([...routes, next]))}>
            {text.add}
          </Button>
        </div>
      )}
      <RefusalNote refusal={refusal} />
    </div>
  );
}
