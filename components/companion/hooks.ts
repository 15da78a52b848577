import type { CompanionCommand } from '../../lib/companion/report.ts';
import type { Route } from '../../lib/requests/turn.ts';
import { useApp, useHubQuery } from '../app.ts';

export const useCompanions = () => useHubQuery('companion.hosts', {}, 'policy').data;

/** Sends commands to one host's companion. Each gives the reason why it did not go through, if it did not. */
export function useCommand(origin: string) {
  const { hub } = useApp();
  return (command: CompanionCommand) => hub.call('companion.send', { origin, command });
}

export const routeName = ({ provider, model }: Route) => `${model} (${provider})`;
