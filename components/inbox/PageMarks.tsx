import { useEffect, useState } from 'preact/hooks';
import { MARK_STYLES, markSessions, markTurns, type SessionMark } from '../../lib/dsh/marks.ts';
import type { HubProcedures } from '../../lib/hub/index.ts';
import { holdText } from '../../lib/i18n/companion.ts';
import { causeOf, causeText } from '../../lib/i18n/failures.ts';
import { inboxText } from '../../lib/i18n/inbox.ts';
import type { OutputOf } from '../../lib/messages/rpc.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { useText } from '../app.ts';
import { useInbox } from './hooks.ts';

/** Shows failures in dsh's own sidebar and transcript. */
export function PageMarks({ tab }: { tab: Tab }) {
  const text = useText(inboxText);
  const causes = useText(causeText);
  const status = tab.page.status.value;
  const sessionId = status?.openSessionId;
  // Only with this repair do the sidebar's rows name their sessions.
  const labelling = status?.repairs.find(({ id }) => id === 'failed-sessions')?.state;
  const { data: inbox } = useInbox();
  const [marks, setMarks] = useState<OutputOf<HubProcedures['inbox.marks']>>();
  // Asked for after the cards, so as not to hold them up.
  useEffect(
    () => void tab.hub.call('inbox.marks', { sessionId }).then(setMarks, () => {}),
    [inbox, sessionId],
  );
  const { held } = useText(holdText);
  const sessions = [
    ...(marks?.sessions ?? []).map(
      ({ sessionId, isOpen }): SessionMark => ({
        sessionId,
        kind: isOpen ? 'open' : 'seen',
        label: text.failed,
      }),
    ),
    ...(marks?.held ?? []).map((sessionId): SessionMark => ({ sessionId, kind: 'held', label: held })),
  ];
  const turns = (marks && marks.sessionId === sessionId ? marks.turns : []).map(({ turn, failure }) => ({
    turn,
    text: [text.turnFailed, causes[causeOf(failure)][0], failure.message?.slice(0, 300)]
      .filter(Boolean)
      .join(' · '),
  }));
  const hasMarks = sessions.length + turns.length > 0;

  useEffect(() => {
    if (!hasMarks) return;
    const style = Object.assign(document.createElement('style'), { textContent: MARK_STYLES });
    document.head.append(style);
    return () => style.remove();
  }, [hasMarks]);
  useEffect(
    () => (sessions.length > 0 ? markSessions(sessions) : undefined),
    [JSON.stringify(sessions), labelling],
  );
  useEffect(() => (turns.length > 0 ? markTurns(turns) : undefined), [JSON.stringify(turns), sessionId]);
  return null;
}
