import { button, h, slot, watch } from './dom.ts';
import type { EventWindow, Session, Sessions } from './sessions.ts';
import { Transcript } from './transcript.ts';

/** The header, transcript and composer of whichever session is selected. */
export function conversation(sessions: Sessions, questions: HTMLElement) {
  let session: Session | undefined;
  let shownId: string | undefined;
  let unwatch: (() => void)[] = [];

  const title = h('h1');
  const flow = h('div', { 'data-chat-flow': '' });
  const scroller = h('div', { 'data-conversation-scroll': '' }, flow);
  const transcript = new Transcript(flow);
  const loading = h('div', { class: 'standIn_hint' }, 'Loading history…');
  const loadError = h('div', { class: 'standIn_openError' });
  const older = button('Load earlier', () => session?.loadOlder());
  const refusal = h('span', { role: 'alert' });
  const input = h('textarea', { 'aria-label': 'Message', disabled: '' });
  const stop = button('Stop', () => session?.cancel());

  async function send() {
    const text = input.value;
    if (!text.trim() || !session) return;
    input.value = '';
    const { ok } = await session.prompt([{ type: 'text', text }], 'queue');
    if (!ok) input.value ||= text;
  }
  input.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    void send();
  };

  function drawState({
    openState,
    openError,
    promptError,
    running,
    hasMore,
  }: ReturnType<Session['getSnapshot']>) {
    for (const notice of [loading, loadError, older]) notice.remove();
    loadError.textContent = `Failed to load history: ${openError?.message} (${openError?.code})`;
    if (openState === 'loading') flow.prepend(loading);
    else if (openState === 'error' && openError) flow.prepend(loadError);
    else if (hasMore) flow.prepend(older);
    refusal.textContent = promptError?.error.message ?? '';
    stop.hidden = !running;
  }

  function drawEvents(events: EventWindow, redraw: boolean) {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (redraw) transcript.clear();
    for (const { event } of redraw ? events.entries : events.change.entries) transcript.add(event);
    scroller.scrollTop = scrollHeight - scrollTop - clientHeight < 8 ? scroller.scrollHeight : scrollTop;
  }

  watch(sessions.list, ({ current, byId }) => {
    title.textContent = byId[current ?? '']?.displayTitle ?? '';
    document.title = [title.textContent, 'DeepSeek Harness'].filter(Boolean).join(' — ');
    const binding = current && current !== shownId && sessions.binding(current);
    if (!binding) return;
    shownId = current;
    input.disabled = false;
    session = binding.session;
    for (const stopWatching of unwatch) stopWatching();
    const { eventSource } = binding;
    drawEvents(eventSource.getSnapshot(), true);
    unwatch = [
      watch(session, drawState),
      eventSource.subscribe(() => {
        const events = eventSource.getSnapshot();
        drawEvents(events, events.change.kind !== 'append');
      }),
    ];
  });

  const composer = h('div', { 'data-composer-card': '' }, input, refusal, stop, button('Send', send));
  return h(
    'main',
    {},
    h('header', {}, title, slot('conversation.session.header.utilities')),
    scroller,
    h('div', { 'data-composer-seat': '' }, questions, composer, slot('conversation.composer.dock')),
  );
}
