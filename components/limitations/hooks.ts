import type { OperationName } from '../../lib/dsh/operations.ts';
import type { Limitation } from '../../lib/messages/limitations.ts';
import { useHubQuery } from '../app.ts';

/** The limitations of each host that has a tab, by origin, as its tab last reported them. */
export function useLimitations(): Map<string, Limitation[]> {
  const { data: tabs = [] } = useHubQuery('tabs.list', {}, 'tabs');
  return new Map(tabs.map(({ origin, status }) => [origin, status.limitations ?? []]));
}

/** Returns a test of whether the host at `origin` has all the given operations, as far as is known. */
export function useCanPerform(origin: string): (...operations: OperationName[]) => boolean {
  const limitations = useLimitations().get(origin) ?? [];
  return (...operations) => !limitations.some(({ id }) => operations.includes(id as OperationName));
}
