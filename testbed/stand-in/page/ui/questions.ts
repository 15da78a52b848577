import type { Remote } from '../../client/remote.ts';
import { onAbort } from '../../wire/async.ts';
import { button, h } from './dom.ts';
import type { Sessions } from './sessions.ts';

type Answer = (choice: string) => void;

interface Asked {
  agent: unknown;
  signal: AbortSignal;
}

interface Question {
  id: string;
  question: string;
  options?: { label: string }[];
}

/** Cards for the selected session's pending questions and approvals. A card lasts as long as its delivery. */
export function questions(sessions: Sessions, remote: Remote) {
  const seat = h('div');
  const cards = new Map<HTMLElement, string | undefined>();

  function draw() {
    const { current } = sessions.list.getSnapshot();
    for (const [card, sessionId] of cards) {
      if (sessionId !== current) card.remove();
      else if (!card.isConnected) seat.append(card);
    }
  }

  function ask({ agent, signal }: Asked, build: (answer: Answer) => HTMLElement) {
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    const card = build(resolve);
    cards.set(card, sessions.scopeOf(agent));
    draw();
    onAbort(signal, () => reject(signal.reason));
    return promise.finally(() => {
      cards.delete(card);
      card.remove();
    });
  }

  sessions.list.subscribe(draw);
  remote.$on('user-questions/request', async (request: Asked & { questions: Question[] }) => {
    const answers = [];
    for (const { id, question, options = [{ label: 'OK' }] } of request.questions) {
      const labels = options.map(({ label }) => label);
      answers.push({
        id,
        selected: [await ask(request, (answer) => questionCard(question, labels, answer))],
      });
    }
    return { answers };
  });
  remote.$on('approval/request', (request: Asked & { toolName: string; reason?: string }) =>
    ask(request, (answer) => approvalCard(request.reason ?? request.toolName, answer)),
  );
  return seat;
}

// Both cards nest their controls as dsh's do, so that one set of selectors drives both hosts.

function questionCard(question: string, labels: string[], answer: Answer) {
  const submit = h('button', { disabled: '' }, 'Submit');
  const options = labels.map((label) => {
    const radio = h('input', { type: 'radio', role: 'radio', name: question, 'aria-label': label });
    radio.onchange = () => Object.assign(submit, { disabled: false, onclick: () => answer(label) });
    return h('label', {}, radio, label);
  });
  const footer = h('footer', {}, h('div', {}, submit));
  return h('section', { 'data-question-key': '' }, h('p', {}, question), ...options, footer);
}

function approvalCard(reason: string, answer: Answer) {
  const reject = button('Reject', () => answer('rejected'));
  const allow = button('Allow once', () => answer('allowed-once'));
  return h('section', { 'data-approval-key': '' }, h('p', {}, reason), h('div', {}, reject, allow));
}
