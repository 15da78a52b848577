import { useEffect, useState } from 'preact/hooks';
import { showsOutage } from '../../lib/dsh/anchors.ts';
import { commonText } from '../../lib/i18n/common.ts';
import { isOn } from '../../lib/store/settings.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { useText } from '../app.ts';
import { PillFailures } from '../inbox/PillFailures.tsx';
import { LinkDot } from '../LinkDot.tsx';
import { PillUsage } from '../usage/PillUsage.tsx';
import type { PanelState } from './state.ts';

const OUTAGE_POLL_INTERVAL_MS = 100;

/** Whether dsh's own reconnect notice is on screen. It is looked for only while `isReconnecting`. */
function useDshShowsOutage(isReconnecting: boolean): boolean {
  const [isShown, setShown] = useState(true);
  useEffect(() => {
    if (!isReconnecting) return;
    const timer = setInterval(() => setShown(showsOutage()), OUTAGE_POLL_INTERVAL_MS);
    return () => {
      clearInterval(timer);
      setShown(true);
    };
  }, [isReconnecting]);
  return isReconnecting && isShown;
}

export function Pill({ tab, panel }: { tab: Tab; panel: PanelState }) {
  const text = useText(commonText);
  const link = tab.page.link.value;
  // With no known protocol the connection's state is unknown too.
  const isLimited = tab.limitations.value.length > 0 && (link === 'live' || !tab.page.status.value?.wire);
  const label = isLimited ? text.limited : text.link[link];
  const isRepeated = useDshShowsOutage(link === 'reconnecting');
  const toggle = () => (panel.isOpen.value ? panel.close() : panel.open({ focus: true }));
  const settings = tab.settings.value;
  if (!isOn(settings, 'pill')) return null;
  return (
    <button
      ref={panel.pill}
      type="button"
      class="pill"
      data-pill
      data-link={link}
      data-limited={isLimited || undefined}
      data-repeated={isRepeated || undefined}
      title={`${text.name} · ${label}`}
      aria-haspopup="dialog"
      aria-expanded={panel.isOpen.value}
      onClick={toggle}
    >
      <span class="visually-hidden">{text.name}</span>
      <LinkDot state={isLimited ? 'limited' : link} />
      <span class="link-state" role="status">
        {label}
      </span>
      {isOn(settings, 'requests-panel') && <PillFailures />}
      {isOn(settings, 'usage-panel') && (
        <span class="pill-extras">
          <PillUsage tab={tab} />
        </span>
      )}
    </button>
  );
}
