import { measureFreeArea } from '../../lib/dsh/anchors.ts';
import { poll } from '../../lib/util/poll.ts';
import type { PanelState } from './state.ts';

/** The overlay's `top` in page.css, and its distance from what it keeps off. */
const TOP_PX = 82;
const GAP_PX = 12;
/** The smallest size at which the panel shows a whole card. */
const MIN_PANEL_SIZE = { width: 320, height: 280 };
const MIN_NOTICE_HEIGHT_PX = 72;
const POLL_INTERVAL_MS = 300;

function measureArea() {
  const { right, bottom } = measureFreeArea();
  const isWideEnough = right - 2 * GAP_PX >= MIN_PANEL_SIZE.width;
  return {
    isWideEnough,
    right: GAP_PX + (isWideEnough ? innerWidth - right : 0),
    height: bottom - TOP_PX - GAP_PX,
  };
}

/** Whether the panel can open without covering dsh's side panels or its composer. */
export function hasRoomForPanel(): boolean {
  const { isWideEnough, height } = measureArea();
  return isWideEnough && height >= MIN_PANEL_SIZE.height;
}

/** Keeps `overlay` in the area that dsh leaves free. It measures only while the overlay shows something. */
export function followFreeArea(overlay: HTMLElement, panel: PanelState, abortSignal: AbortSignal): void {
  const update = poll(() => {
    if (!overlay.shadowRoot?.querySelector('.toast, .panel')) return;
    const area = measureArea();
    // Only a panel that the user opened may cover the composer.
    const isRequested = panel.isOpen.peek() && panel.takesFocus;
    const height =
      isRequested && area.height < MIN_PANEL_SIZE.height
        ? innerHeight - TOP_PX - GAP_PX
        : Math.max(MIN_NOTICE_HEIGHT_PX, area.height);
    overlay.style.setProperty('--area-right', `${area.right}px`);
    overlay.style.setProperty('--area-height', `${height}px`);
    return POLL_INTERVAL_MS;
  }, abortSignal);
  const changes = new MutationObserver(update);
  // The panel is a child of the overlay, and each notice a child of a list in it.
  for (const parent of overlay.shadowRoot?.querySelectorAll('.overlay, .notices') ?? [])
    changes.observe(parent, { childList: true });
  abortSignal.addEventListener('abort', () => changes.disconnect());
  update();
}
