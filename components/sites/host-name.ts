import { useHubQuery } from '../app.ts';

/** What to call a host: the name that the user gave it, or its address. */
export function useHostName(): (origin: string) => string {
  const { data: names } = useHubQuery('sites.names', {}, 'sites');
  return (origin) => names?.[origin] || new URL(origin).host;
}
