import {
  barOf,
  isOnScreen,
  isOverContent,
  measureContent,
  measureCrowding,
  pillSlots,
} from '../../lib/dsh/anchors.ts';

/** From the fullest to the barest. page.css says what each leaves out. */
const SIZES = ['full', 'short', 'dot'];
const CONTENT = { childList: true, characterData: true, subtree: true };
/** A floating pill starts this far from the top right corner, and moves left and then down in steps of this size. */
const FLOAT_STEP_PX = 10;

/** dsh swaps a sidebar's controls up to this long after it has changed its size. */
const TRANSITION_MS = 500;

const getButton = (pill: HTMLElement) => pill.shadowRoot?.querySelector('button') ?? pill;

/** For a view with no slot on screen, such as a new session on a phone. It takes the first spot that covers no control. */
function floatPill(pill: HTMLElement): void {
  if (pill.parentNode !== document.body) document.body?.append(pill);
  Object.assign(pill.dataset, { size: 'dot', floating: '' });
  const { width, height } = getButton(pill).getBoundingClientRect();
  const obstacles = measureContent();
  for (let top = FLOAT_STEP_PX; top + height < innerHeight; top += FLOAT_STEP_PX) {
    const row = obstacles.filter((box) => box.top < top + height && top < box.bottom);
    for (let left = innerWidth - width - FLOAT_STEP_PX; left > innerWidth / 2; left -= FLOAT_STEP_PX) {
      if (row.some((box) => box.left < left + width && left < box.right)) continue;
      pill.style.setProperty('--floating-inset', `${top}px auto auto ${left}px`);
      return;
    }
  }
}

/**
 * Keeps the pill in the first of dsh's slots, at the fullest size, at which it shows and crowds nothing. Measuring makes the
 * browser lay the page out, so it waits for a change in a slot's bar or in the pill. Gives the way to look for new slots.
 */
export function pillPlacer(pill: HTMLElement, lifetime: AbortSignal): () => void {
  let slots: Element[] = [];
  let frame = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const fitsIn = (slot: Element) => {
    if (pill.parentNode !== slot) slot.prepend(pill);
    delete pill.dataset.floating;
    pill.dataset.size = 'none';
    const isCrowded = measureCrowding(slot);
    return SIZES.some((size) => {
      pill.dataset.size = size;
      return isOnScreen(getButton(pill)) && !isCrowded() && !isOverContent(getButton(pill));
    });
  };
  const settle = () => {
    followSlots();
    const focused = pill.shadowRoot?.activeElement;
    if (!slots.some(fitsIn) && slots.length > 0) floatPill(pill);
    if (focused instanceof HTMLElement) focused.focus();
    // The pill's own moves are no reason to measure again.
    changes.takeRecords();
  };
  const settleSoon = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(settle);
  };

  const handleResize = () => {
    settleSoon();
    clearTimeout(timer);
    timer = setTimeout(settleSoon, TRANSITION_MS);
  };

  // React drops a foreign child when it redraws a slot, and a bar that it removes is resized to nothing.
  const changes = new MutationObserver(settleSoon);
  const resizes = new ResizeObserver(handleResize);
  // A drawer slides out of view with no change of size.
  const exits = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting || settleSoon());
  const stopFollowing = () => {
    exits.disconnect();
    changes.disconnect();
    resizes.disconnect();
    cancelAnimationFrame(frame);
    clearTimeout(timer);
  };
  lifetime.addEventListener('abort', stopFollowing);
  window.addEventListener('resize', handleResize, { signal: lifetime });

  /** Gives whether dsh's slots are other than they were. */
  function followSlots(): boolean {
    const found = pillSlots();
    if (found.length === slots.length && found.every((slot) => slots.includes(slot))) return false;
    slots = found;
    stopFollowing();
    changes.observe(pill.shadowRoot ?? pill, CONTENT);
    exits.observe(getButton(pill));
    for (const bar of slots.map(barOf)) {
      changes.observe(bar, CONTENT);
      resizes.observe(bar);
    }
    return true;
  }

  return () => void ((followSlots() || !pill.isConnected || 'floating' in pill.dataset) && settle());
}
