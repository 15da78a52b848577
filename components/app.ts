import { createContext } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import type { HubClient } from '../lib/hub/client.ts';
import type { HubProcedures } from '../lib/hub/index.ts';
import type { Topic } from '../lib/hub/tabs.ts';
import { LANGUAGE_TAGS, type Language, type Localized } from '../lib/i18n/text.ts';
import type { InputOf, OutputOf } from '../lib/messages/rpc.ts';
import { type Answer, liveQuery } from './live-query.ts';

export interface App {
  hub: HubClient;
  language: Language;
  /** Inside a dsh page, whose scripts can read the views and click them. */
  inPage: boolean;
}

export const AppContext = createContext<App | undefined>(undefined);

export function useApp(): App {
  const app = useContext(AppContext);
  if (!app) throw new Error('This view needs an AppContext.');
  return app;
}

/** Whether an event may be obeyed. In a dsh page, the page's scripts can send events too. */
export function useIsFromUser(): (event: Event) => boolean {
  const { inPage } = useApp();
  return (event) => event.isTrusted || !inPage;
}

export function useText<Text>(text: Localized<Text>): Text {
  return text[useApp().language];
}

/** The language tag for `Intl`. */
export function useLocale(): string {
  return useText(LANGUAGE_TAGS);
}

/** The hub's answer to a call, asked for again whenever `topic` changes. Empty until the first one comes. */
export function useHubQuery<Name extends keyof HubProcedures>(
  name: Name,
  input: InputOf<HubProcedures[Name]>,
  topic: Topic,
) {
  const { hub } = useApp();
  const key = JSON.stringify([name, input, topic]);
  const answer = liveQuery({ hub, key, topic, ask: () => hub.call(name, input) }).value;
  // The answer to the last input stays on screen until the new one has its own.
  const shown = useRef<Answer<OutputOf<HubProcedures[Name]>>>({});
  shown.current = answer ?? shown.current;
  return shown.current;
}
