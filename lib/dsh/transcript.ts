/** dsh follows new output while the reader is within this many pixels of the end. */
const AT_END_PX = 25;

/** A row of the transcript, and where in the window it is. */
export interface ReadingPlace {
  key: string;
  top: number;
}

const rows = () => [...document.querySelectorAll<HTMLElement>('[data-chat-flow] [data-chat-anchor-key]')];
const transcriptScroller = () => document.querySelector('[data-conversation-scroll]');

/** Nothing while the reader is at the end, where dsh keeps them by itself. */
export function readingPlace(): ReadingPlace | undefined {
  const scroller = transcriptScroller();
  if (!scroller || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight <= AT_END_PX) return;
  const edge = scroller.getBoundingClientRect().top;
  const row = rows().find((candidate) => candidate.getBoundingClientRect().bottom > edge);
  const key = row?.dataset.chatAnchorKey;
  return row && key ? { key, top: row.getBoundingClientRect().top } : undefined;
}

/** Returns whether it had to scroll. */
export function returnTo({ key, top }: ReadingPlace): boolean {
  const row = rows().find((candidate) => candidate.dataset.chatAnchorKey === key);
  const scroller = transcriptScroller();
  const drift = row ? row.getBoundingClientRect().top - top : 0;
  if (!scroller || Math.abs(drift) < 1) return false;
  scroller.scrollTop += drift;
  return true;
}
