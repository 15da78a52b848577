import { computed, type ReadonlySignal } from '@preact/signals';
import type { CompanionStatus } from '../dsh/companion.ts';
import { COMPANION_VERSION, isBroken, type Limitation } from '../messages/limitations.ts';
import { companionOf } from './companion/index.ts';
import type { TabFeatures } from './features.ts';
import type { PagePort } from './page-port.ts';

function listBrokenHooks(companion: CompanionStatus | undefined): string[] {
  if (companion?.kind === 'other-version') return [COMPANION_VERSION];
  return companion?.kind === 'ready' ? companion.hello.hooks.filter(isBroken).map(({ id }) => id) : [];
}

/** All that does not work on this tab's host. */
export function computeLimitations(
  page: PagePort,
  features: ReadonlySignal<Pick<TabFeatures, 'connection'> | undefined>,
): ReadonlySignal<Limitation[]> {
  // As text, so that an equal list notifies nobody.
  const serialized = computed(() => {
    const connection = features.value?.connection;
    const status = page.status.value;
    const idsByKind: Record<Limitation['kind'], string[]> = {
      operation: connection?.unavailableOperations.value ?? [],
      hook: listBrokenHooks(connection && companionOf(connection).status.value),
      // A page script that came late has no repair in place, and its own notice says so.
      repair: status && !status.late ? status.repairs.filter(isBroken).map(({ id }) => id) : [],
    };
    return JSON.stringify(
      Object.entries(idsByKind).flatMap(([kind, ids]) => ids.map((id) => ({ kind, id }))),
    );
  });
  return computed(() => JSON.parse(serialized.value));
}
