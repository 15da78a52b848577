import { computed, effect, signal } from '@preact/signals';
import { type ComponentChild, render } from 'preact';
import { LANGUAGE_TAGS, languageOf } from '../../lib/i18n/text.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { poll } from '../../lib/util/poll.ts';
import { AppContext } from '../app.ts';
import { type SetEnabled, TurnOff, TurnOn } from '../companion/OffSwitch.tsx';
import { DoctorNotice } from '../doctor/DoctorNotice.tsx';
import { PageMarks } from '../inbox/PageMarks.tsx';
import { adoptStyles } from '../styles.ts';
import { FailureNews } from './FailureNews.tsx';
import { Notices } from './Notices.tsx';
import { followFreeArea } from './overlay-area.ts';
import { Panel } from './Panel.tsx';
import { Pill } from './Pill.tsx';
import { pillPlacer } from './place-pill.ts';
import { createPanelState } from './state.ts';

/** Nothing tells of a slot that dsh adds. Looking for one costs less than observing a streaming page. */
const LOOK_MS = { homeless: 400, placed: 2000 };

/**
 * Puts the pill into dsh's own layout, so that it covers nothing, and the panel and notices above the page.
 * With `setEnabled`, the page also gets the master switch.
 */
export function mountInPage(tab: Tab, lifetime: AbortSignal, setEnabled?: SetEnabled): void {
  const readLanguage = () => languageOf(document.documentElement.lang);
  const language = signal(readLanguage());
  const languageWatch = new MutationObserver(() => (language.value = readLanguage()));
  languageWatch.observe(document.documentElement, { attributeFilter: ['lang'] });

  const Root = ({ children }: { children: ComponentChild }) => (
    <AppContext.Provider value={{ hub: tab.hub, language: language.value, inPage: true }}>
      <div class="lifeline in-page" lang={LANGUAGE_TAGS[language.value]}>
        {children}
      </div>
    </AppContext.Provider>
  );
  const island = (id: string, view: ComponentChild) => {
    document.getElementById(id)?.remove();
    const host = Object.assign(document.createElement('div'), { id });
    const root = host.attachShadow({ mode: 'open' });
    adoptStyles(root);
    const container = root.appendChild(document.createElement('div'));
    container.className = 'island';
    render(<Root>{view}</Root>, container);
    const remove = () => {
      render(null, container);
      host.remove();
    };
    return { host, remove };
  };

  const openSessionId = computed(() => tab.page.status.value?.openSessionId);
  const hasSettings = computed(() => !!tab.settings.value);
  const stop = effect(() => {
    const isOn = tab.enabled.value;
    const turnOn = setEnabled && hasSettings.value && <TurnOn setEnabled={setEnabled} />;
    if (!isOn && !turnOn) return;
    const panel = createPanelState();
    const pill = island('dsh-lifeline', isOn ? <Pill tab={tab} panel={panel} /> : turnOn);
    const overlay = island(
      'dsh-lifeline-panel',
      isOn && (
        <div class="overlay">
          <Notices tab={tab} />
          <DoctorNotice tab={tab} panel={panel} />
          <Panel tab={tab} panel={panel} />
          {setEnabled && <TurnOff panel={panel} setEnabled={setEnabled} />}
          <FailureNews tab={tab} panel={panel} />
          <PageMarks tab={tab} />
        </div>
      ),
    );
    const mounted = new AbortController();
    followFreeArea(overlay.host, panel, mounted.signal);
    const placePill = pillPlacer(pill.host, mounted.signal);
    const place = poll(() => {
      placePill();
      if (!overlay.host.isConnected) document.body?.append(overlay.host);
      return pill.host.isConnected ? LOOK_MS.placed : LOOK_MS.homeless;
    }, mounted.signal);
    // A hidden tab gets no frame.
    setTimeout(place, LOOK_MS.homeless);
    const stopFollowing = openSessionId.subscribe(() => requestAnimationFrame(place));
    return () => {
      mounted.abort();
      stopFollowing();
      pill.remove();
      overlay.remove();
    };
  });
  lifetime.addEventListener('abort', () => {
    stop();
    languageWatch.disconnect();
  });
}
