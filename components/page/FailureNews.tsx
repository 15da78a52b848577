import { showsTurnFailure } from '../../lib/dsh/marks.ts';
import type { Card } from '../../lib/requests/card.ts';
import { isOn } from '../../lib/store/settings.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { sleep } from '../../lib/util/async.ts';
import { Announcer } from '../inbox/Announcer.tsx';
import { hasRoomForPanel } from './overlay-area.ts';
import type { PanelState } from './state.ts';

/** Up to this width the panel would hide the conversation. */
const PHONE_WIDTH_PX = 640;
/** dsh draws its own row for a failed turn within this time, if it has one. */
const DSH_RENDER_MS = 400;

/** Announces new cards. Opens the panel for one in the open session that dsh itself does not show. */
export function FailureNews({ tab, panel }: { tab: Tab; panel: PanelState }) {
  const openFor = async (cards: Card[]) => {
    const findHere = () => cards.find(({ sessionId }) => sessionId === tab.page.status.peek()?.openSessionId);
    if (!findHere()?.hold) await sleep(DSH_RENDER_MS);
    const card = findHere();
    if (!card || (!card.hold && showsTurnFailure(card.turn))) return;
    const settings = tab.settings.peek();
    const mayOpen =
      isOn(settings, 'auto-open') && isOn(settings, 'requests-panel') && innerWidth > PHONE_WIDTH_PX;
    // An open panel stays as it is: the user may be at work in it.
    if (mayOpen && !panel.isOpen.peek() && hasRoomForPanel()) panel.open({ focus: false, tab: 'requests' });
  };
  return <Announcer onNew={openFor} />;
}
