import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Mux } from '../../lib/dsh/current/mux.ts';
import { hostFor } from '../../lib/dsh/dialects.ts';
import { Feed } from '../../lib/dsh/legacy/feed.ts';
import { Patience } from '../../lib/link/patience.ts';
import { TappedSocket } from '../../lib/link/socket-tap.ts';
import { Emitter } from '../../lib/util/emitter.ts';
import { fuzz, mutated } from '../support/fuzz.ts';

const event = {
  type: 'assistant/chunk',
  seq: 3,
  time: 1,
  data: { chunk: { type: 'text-delta', text: 'Hi' } },
};
const legacy = (type, fields) => ({
  type: 'server-request',
  rpcId: 'r',
  method: type,
  payload: { type, sessionId: 's', ...fields },
});
const item = (streamId, value) => ({ type: 'item', streamId, value });
const FRAMES = {
  legacy: [
    legacy('session/event', { event }),
    legacy('session/event', { event: { ...event, type: 'turn/end' } }),
    legacy('session/subscribed', { lastSeq: 3 }),
    legacy('session/projection', { key: 'title', value: 'A', seq: 4 }),
    legacy('session/queue', { items: [] }),
    legacy('question/requested', { questions: [] }),
    legacy('host/remote-event', { event: 'x', args: [] }),
    legacy('from/a-newer-dsh', { unknown: true }),
  ],
  current: [
    item('events', { type: 'emit', event: 'api-session/status', args: ['s', true] }),
    item('control', { type: 'projection', sessionId: 's', seq: 4, changes: [{ key: 'title', val: 'A' }] }),
    item('follow', { type: 'snapshot', header: {}, cursor: 2, records: [] }),
    item('follow', { type: 'event', event }),
    item('follow', { type: 'from-a-newer-dsh', unknown: true }),
  ],
};

test.each(['legacy', 'current'])(
  '%s wire: whatever comes, dsh gets it unchanged and no reader throws',
  async (wire) => {
    const complaints = vi.spyOn(console, 'warn');
    const raw = Object.assign(new EventTarget(), { readyState: WebSocket.OPEN, send() {} });
    const link = { patience: new Patience(), reported: new Emitter() };
    new (wire === 'legacy' ? Feed : Mux)(new TappedSocket(raw), link);
    const streams = { events: '$events', control: 'session/control', follow: 'session/follow' };
    const payload = { args: { request: { address: { sessionId: 's' } } } };
    const reopen = () => {
      for (const [streamId, endpoint] of Object.entries(streams))
        raw.send(JSON.stringify({ type: 'open', streamId, endpoint, payload }));
    };

    const host = hostFor(wire, 'http://127.0.0.1/', () => {});
    let notices = 0;
    host.notices.on(() => notices++);
    let reported = [];
    link.reported.on((text) => reported.push(text));
    let heard = [];
    raw.addEventListener('message', ({ data }) => heard.push(data));

    await fuzz(
      fc.property(mutated(FRAMES[wire]), (data) => {
        [heard, reported] = [[], []];
        reopen();
        raw.dispatchEvent(new MessageEvent('message', { data }));
        expect(heard).toEqual([data]);
        for (const text of reported) host.accept(parseOrNothing(text));
      }),
    );
    expect(notices).toBeGreaterThan(50);
    expect(complaints).not.toHaveBeenCalled();
  },
);

function parseOrNothing(text) {
  try {
    return JSON.parse(text);
  } catch {}
}
