import { limitationText } from '../../lib/i18n/limitations.ts';
import type { Language } from '../../lib/i18n/text.ts';
import type { Limitation } from '../../lib/messages/limitations.ts';
import { findRepairText } from '../../lib/repairs/texts.ts';
import { useApp, useLocale, useText } from '../app.ts';
import { useHostName } from '../sites/host-name.ts';
import { useLimitations } from './hooks.ts';

type View = 'inbox' | 'usage' | 'settings';

/** The limitations that affect each view. The inbox, which the pill opens, shows them all. */
const AFFECTING_IDS = {
  usage: ['listSessions', 'readHistory', 'watchSessionStatus', 'readSettings', 'journal', 'version'],
  settings: [
    'listModels',
    'listProviders',
    'readSettings',
    'writeSettings',
    'requests',
    'model-choice',
    'pacing',
    'storage',
  ],
};

function describeLimitations(limitations: Limitation[], language: Language, locale: string): string[] {
  const { effects, repairs } = limitationText[language];
  const sentences = limitations.flatMap(({ kind, id }) =>
    kind !== 'repair' && Object.hasOwn(effects, id) ? effects[id as keyof typeof effects] : [],
  );
  const repairNames = limitations.flatMap(({ id }) => findRepairText(id)?.[language].name ?? []);
  if (repairNames.length > 0) sentences.push(repairs(new Intl.ListFormat(locale).format(repairNames)));
  return sentences;
}

/** Says what `view` lacks, on the host at `origin` or on each host. */
export function LimitationNotice({ view, origin }: { view: View; origin?: string }) {
  const { inPage, language } = useApp();
  const { title } = useText(limitationText);
  const locale = useLocale();
  const hostName = useHostName();
  const isAffecting = ({ id }: Limitation) => view === 'inbox' || AFFECTING_IDS[view].includes(id);
  return [...useLimitations()].map(([hostOrigin, limitations]) => {
    const sentences = describeLimitations(limitations.filter(isAffecting), language, locale);
    if (sentences.length === 0 || (origin && origin !== hostOrigin)) return null;
    return (
      <section key={hostOrigin} class="inbox-notice stack" data-limited={view}>
        <h2 class="wrap">{inPage || origin ? title : `${title} · ${hostName(hostOrigin)}`}</h2>
        {sentences.map((sentence) => (
          <p key={sentence} class="small wrap">
            {sentence}
          </p>
        ))}
      </section>
    );
  });
}
