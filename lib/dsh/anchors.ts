/** Where dsh makes room for extras: beside the session's title bar buttons, or else at the foot of the sidebar. */
const PILL_SLOTS = ['conversation.session.header.utilities', 'sidebar.footer.action'];
/** dsh cuts a long title short by itself. It is not to be squeezed below this. */
const READABLE_TITLE_PX = 100;
/** The panels that dsh opens at the right of a conversation. */
const SIDE_PANELS = '[data-session-panel], [data-rightbar-col]';
/** The composer, with the goal and queue controls above it. */
const COMPOSER = '[data-composer-seat], [data-composer-card]';
const RECONNECT_NOTICE = '[data-slot="sidebar.settings"] button[data-phase]';
const CONTENT = '#root :is(button, a, input, textarea, select, [contenteditable], [role=tab], h1, h2)';

export function pillSlots(): Element[] {
  return PILL_SLOTS.flatMap((name) => document.querySelector(`[data-slot="${name}"]`) ?? []);
}

/** The title bar, or the sidebar's foot. Its width does not depend on what is put in the slot. */
export const barOf = (slot: Element) =>
  slot.closest('header, footer') ?? slot.parentElement?.parentElement ?? slot;

/** False for an element in a closed drawer, or in a bar that dsh has hidden. */
export function isOnScreen(element: Element): boolean {
  const { left, right, top, bottom, width } = element.getBoundingClientRect();
  const isInViewport = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  return width > 0 && isInViewport && getComputedStyle(element).visibility === 'visible';
}

/** A hit test, since the box of a control that is scrolled out of view can lie anywhere. */
export function isOverContent(element: Element): boolean {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hits = [0.15, 0.85].flatMap((share) =>
    document.elementsFromPoint(left + width * share, top + height * share),
  );
  return hits.some((hit) => hit.matches(CONTENT));
}

const getOverflowPx = (part: Element) => part.scrollWidth - part.clientWidth;

/**
 * Measures the slot's bar as it is, since some of its parts overflow by design. Returns a test of whether a part has
 * since spilled further over its neighbour, or lost too much of its width.
 */
export function measureCrowding(slot: Element): () => boolean {
  const bar = barOf(slot);
  const parts = [bar, ...bar.querySelectorAll('div, nav, h1, nav :is(button, span)')];
  const baselines = parts.map((part) => [part, getOverflowPx(part)] as const);
  return () =>
    baselines.some(
      ([part, baselinePx]) =>
        getOverflowPx(part) > baselinePx + 1 &&
        (getComputedStyle(part).overflowX === 'visible' || part.clientWidth < READABLE_TITLE_PX),
    );
}

const measureAll = (selector: string) =>
  [...document.querySelectorAll(selector)]
    .map((element) => element.getBoundingClientRect())
    .filter(({ width }) => width > 0);

/** The boxes of dsh's controls and headings. */
export const measureContent = (): DOMRect[] => measureAll(CONTENT);

/** The viewport coordinates at which dsh's side panels and its composer begin. */
export const measureFreeArea = () => ({
  right: Math.min(innerWidth, ...measureAll(SIDE_PANELS).map(({ left }) => left)),
  bottom: Math.min(innerHeight, ...measureAll(COMPOSER).map(({ top }) => top)),
});

/** Whether dsh says on screen that it is reconnecting, as it does from 0.1.2 while its sidebar is open. */
export const showsOutage = (): boolean => [...document.querySelectorAll(RECONNECT_NOTICE)].some(isOnScreen);
