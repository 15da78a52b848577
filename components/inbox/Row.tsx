import type { ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import { inboxText } from '../../lib/i18n/inbox.ts';
import { canContinue } from '../../lib/requests/card.ts';
import type { SessionFacts } from '../../lib/requests/turn.ts';
import { useApp, useText } from '../app.ts';
import { useCanPerform } from '../limitations/hooks.ts';
import { useAction } from '../ui/action.ts';
import { Button } from '../ui/Button.tsx';
import { RefusalNote } from '../ui/RefusalNote.tsx';
import { InboxContext } from './context.ts';

interface Props {
  session: { origin: string; title?: string };
  kind: string;
  action?: { name: string; label: string; act(): Promise<unknown> };
  children: ComponentChildren;
}

/** The action that stops a turn, if it is known which. */
export function useStop(
  session: SessionFacts & { origin: string },
  turn: number | undefined,
): Props['action'] {
  const { hub } = useApp();
  const text = useText(inboxText);
  const canPerform = useCanPerform(session.origin);
  const operation = session.subagent?.continuable ? 'stopSubagent' : 'stopSession';
  if (turn === undefined || !canPerform('readHistory', operation)) return;
  const { origin, sessionId } = session;
  const label = canContinue(session) ? text.stop : text.stopParent;
  return { name: 'stop', label, act: () => hub.call('inbox.stop', { origin, sessionId, turn }) };
}

/** News of a session that is no failure, with at most one thing to do about it. */
export function Row({ session, kind, action, children, ...attributes }: Props) {
  const { inPage } = useApp();
  const { hostName } = useContext(InboxContext);
  const { untitled } = useText(inboxText);
  const [run, refusal] = useAction();
  return (
    <section class="inbox-delay stack" data-kind={kind} {...attributes}>
      <div class="row">
        <span class={kind === 'wait' ? 'dot' : 'dot warn'} />
        <div class="grow">
          <h2 class="truncate">{session.title ?? untitled}</h2>
          <p class="muted small numeric wrap">{children}</p>
          {!inPage && <p class="muted small truncate">{hostName(session.origin)}</p>}
        </div>
        {action && (
          <Button data-action={action.name} onPress={() => run(action.act())}>
            {action.label}
          </Button>
        )}
      </div>
      <RefusalNote refusal={refusal} />
    </section>
  );
}
