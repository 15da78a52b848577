import { useHubQuery } from '../app.ts';

export const useInbox = () => useHubQuery('inbox.list', {}, 'inbox');
export const useHosts = () => useHubQuery('inbox.hosts', {}, 'tabs');
