/** An older sidebar row names its session only in React's props, which only the page's world can read. */
export const ROW_SESSION = 'data-lifeline-session';
/** Asks the page script to copy that id onto each row. It has done so when the event returns. */
export const LABEL_ROWS = 'dsh-lifeline:label-rows';

export const sessionRows = () => [
  ...document.querySelectorAll<HTMLElement>('[role=treeitem][aria-selected]'),
];

export function labelledRows(): Map<string | null, HTMLElement> {
  window.dispatchEvent(new Event(LABEL_ROWS));
  return new Map(sessionRows().map((row) => [row.getAttribute(ROW_SESSION), row]));
}
