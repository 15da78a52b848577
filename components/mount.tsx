import { type ComponentChild, render } from 'preact';
import type { HubClient } from '../lib/hub/client.ts';
import { LANGUAGE_TAGS, languageOf } from '../lib/i18n/text.ts';
import { AppContext } from './app.ts';
import { adoptStyles } from './styles.ts';

/** The extension's own pages follow the browser's language and colour scheme. */
export function mountExtensionPage(hub: HubClient, view: ComponentChild): void {
  const language = languageOf(navigator.language);
  document.documentElement.lang = LANGUAGE_TAGS[language];
  document.documentElement.classList.add('lifeline');
  adoptStyles(document);
  render(
    <AppContext.Provider value={{ hub, language, inPage: false }}>{view}</AppContext.Provider>,
    document.body,
  );
}
