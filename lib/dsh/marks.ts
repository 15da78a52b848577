import { followRegion } from './follow-region.ts';
import { labelledRows } from './sidebar.ts';

const SESSION_MARK = 'data-lifeline-failed';
const TURN_MARK = 'data-lifeline-failure';
const LABEL = 'aria-description';
const DONE_DOT = '[data-state="done"]';
/** From 0.2.3, dsh's own dot for a failure that is unread. Ours takes over once that goes. */
const ERROR_DOT = '[data-state="error"]';
const RED = 'var(--dsw-alias-state-error-primary, #ec1313)';

/** Marks are attributes, drawn by these rules: React keeps no foreign child, but leaves an attribute alone. */
export const MARK_STYLES = `
[${SESSION_MARK}] ${DONE_DOT}, [${SESSION_MARK}] ${DONE_DOT} + span,
[${SESSION_MARK}="seen"] ${ERROR_DOT}, [${SESSION_MARK}="seen"] ${ERROR_DOT} + span { display: none; }
[${SESSION_MARK}="held"] > :first-child > * { display: none; }
[${SESSION_MARK}="open"] > :first-child:not(:has(${ERROR_DOT}))::before, [${SESSION_MARK}="held"] > :first-child::before {
  content: ""; display: inline-block; flex: none; width: 6px; height: 6px; margin: 0 5px; border-radius: 50%;
  background: ${RED}; box-shadow: 0 0 0 2px color-mix(in srgb, ${RED} 15%, transparent);
}
[${TURN_MARK}] { display: block !important; }
[${TURN_MARK}]::before {
  content: "●\\2002" attr(${TURN_MARK}); display: block; color: ${RED}; font-size: 13px; line-height: 20px;
  overflow-wrap: anywhere;
}`;

type Attributes = Record<string, string>;
type Marked = [Element | null | undefined, Attributes][];

/** Keeps the attributes on exactly the elements that `find` gives, as dsh redraws a region. Returns the undo. */
function keepMarked(region: string, subtree: boolean, find: () => Marked): () => void {
  let marked = new Map<Element | null | undefined, Attributes>();
  const mark = (wanted: Marked) => {
    const before = marked;
    marked = new Map(wanted);
    for (const [element, attributes] of before)
      if (!marked.has(element)) for (const name in attributes) element?.removeAttribute(name);
    for (const [element, attributes] of marked)
      for (const [name, value] of Object.entries(attributes))
        if (element?.getAttribute(name) !== value) element?.setAttribute(name, value);
  };
  const following = new AbortController();
  followRegion(region, subtree, () => mark(find()), following.signal);
  return () => {
    following.abort();
    mark([]);
  };
}

/** A session whose card is open, or that waits on a hold, gets a red dot. A dismissed one has no dot. */
export interface SessionMark {
  sessionId: string;
  kind: 'open' | 'held' | 'seen';
  label: string;
}

export const markSessions = (wanted: SessionMark[]) =>
  keepMarked('[data-slot="sidebar"]', true, () => {
    const rows = labelledRows();
    return wanted.map(({ sessionId, kind, label }) => [
      rows.get(sessionId),
      { [SESSION_MARK]: kind, [LABEL]: label },
    ]);
  });

const flowRow = (kind: string, turn: number) =>
  document.querySelector(`[data-chat-flow-key="${kind.length}:${kind}${turn}"]`);

export const showsTurnFailure = (turn: number): boolean => !!flowRow('turn-error', turn);

/** Older releases hide a turn's failure after any retry. This puts it at the end of the turn, where dsh shows none. */
export const markTurns = (failed: { turn: number; text: string }[]) =>
  keepMarked('[data-chat-flow]', false, () =>
    failed
      .filter(({ turn }) => !showsTurnFailure(turn))
      .map(({ turn, text }) => [flowRow('turn-tail', turn), { [TURN_MARK]: text }]),
  );
