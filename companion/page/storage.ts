import { PREFIX } from '../../lib/messages/page-channel.ts';

/** Values in dsh's own origin, under names that dsh does not use. A WebView may refuse storage. */
export const pageStorage = {
  get(key: string): unknown {
    try {
      return JSON.parse(localStorage.getItem(PREFIX + key) ?? 'null') ?? undefined;
    } catch {
      return undefined;
    }
  },
  set: (key: string, value: unknown) => localStorage.setItem(PREFIX + key, JSON.stringify(value)),
};

/** The switches that are off, for the first instant of a load. */
export const HELD_OFF = 'held-off';
