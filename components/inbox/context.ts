import { createContext } from 'preact';

/** What every card needs, asked of the hub once for all of them. */
export const InboxContext = createContext<{ hostName(origin: string): string; autoCap?: number | null }>({
  hostName: (origin) => origin,
});
