import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { cancelFrame, openFrame } from '../../lib/dsh/current/frames.ts';
import { Mux } from '../../lib/dsh/current/mux.ts';
import { Feed } from '../../lib/dsh/legacy/feed.ts';
import { Emitter } from '../../lib/util/emitter.ts';

const DELTA = { type: 'assistant/chunk', data: { chunk: { type: 'text-delta', text: 'word' } } };
const MESSAGE = { type: 'assistant/message', data: {} };

const WIRES = {
  legacy: {
    carry: (socket, link) => new Feed(socket, link),
    frame(sessionId, event) {
      const method = 'session/event';
      return { type: 'server-request', rpcId: 'r', method, payload: { type: method, sessionId, event } };
    },
    eventOf: ({ payload }) => payload.event,
  },
  current: {
    carry(socket, link) {
      const mux = new Mux(socket, link);
      for (const sessionId of ['a', 'b'])
        socket.raw.send(
          openFrame(sessionId, 'session/follow', { args: { request: { address: { sessionId } } } }),
        );
      return mux;
    },
    frame: (streamId, event) => ({ type: 'item', streamId, value: { type: 'event', event } }),
    eventOf: ({ frame }) => frame.value.event,
  },
};

function start({ carry, frame, eventOf }) {
  const sent = [];
  const raw = { send: (text) => sent.push(JSON.parse(text)) };
  const socket = { heardAt: 1, isOpen: true, raw };
  const link = { reported: new Emitter() };
  const reported = [];
  link.reported.on((text) => reported.push(eventOf(JSON.parse(text)).seq));
  const receive = (sessionId, { type, data }, seq, afterMs = 1) => {
    const event = { stopImmediatePropagation: vi.fn() };
    socket.heardAt += afterMs;
    socket.reader(JSON.stringify(frame(sessionId, { type, seq, data })), event);
    return event;
  };
  return { carrier: carry(socket, link), receive, reported, sent };
}

describe.each(Object.entries(WIRES))('on the %s wire', (_name, wire) => {
  test('a reply’s first delta is told at once, and another session’s with the next batch', () => {
    const { receive, reported } = start(wire);
    receive('a', DELTA, 0);
    receive('b', DELTA, 1);
    expect(reported).toEqual([0]);
    receive('a', DELTA, 2, 500);
    expect(reported).toEqual([0, 1]);
    receive('a', MESSAGE, 3);
    receive('a', DELTA, 4);
    expect(reported).toEqual([0, 1, 3, 4]);
  });

  test('the blocks and the usage of a reply are sampled like its deltas, and its finish is told', () => {
    const { carrier, receive, reported } = start(wire);
    const types = ['block-start', 'text-delta', 'block-end', 'usage', 'finish'];
    for (const [seq, type] of types.entries()) receive('a', { ...DELTA, data: { chunk: { type } } }, seq);
    expect(reported).toEqual([0, 4]);
    expect(carrier.lastSeq('a')).toBe(4);
  });

  test('an attempt’s end is told at once, although it holds the attempt’s deltas', () => {
    const { receive, reported } = start(wire);
    receive('a', DELTA, 0);
    receive('a', { type: 'assistant/attempt', data: { stream: [DELTA.data] } }, 1);
    expect(reported).toEqual([0, 1]);
  });

  test('a reply that quotes another session’s frame does not stand in for that session', () => {
    const { carrier, receive } = start(wire);
    const text = JSON.stringify(wire.frame('b', DELTA));
    receive('a', DELTA, 0);
    receive('a', { ...DELTA, data: { chunk: { type: 'text-delta', text } } }, 1);
    receive('b', DELTA, 2);
    expect([carrier.lastSeq('a'), carrier.lastSeq('b')]).toEqual([1, 2]);
  });

  test('batches delay no other event, keep the order, and hide no session’s newest event', () => {
    const frame = fc.tuple(fc.constantFrom('a', 'b'), fc.constantFrom(DELTA, DELTA, MESSAGE), fc.nat(400));
    const property = fc.property(fc.array(frame, { maxLength: 40 }), (frames) => {
      const { carrier, receive, reported } = start(wire);
      const newest = {};
      for (const [seq, [sessionId, event, afterMs]] of frames.entries()) {
        receive(sessionId, event, seq, afterMs);
        newest[sessionId] = seq;
        if (event === MESSAGE) expect(reported.at(-1)).toBe(seq);
      }
      expect([carrier.lastSeq('a'), carrier.lastSeq('b')]).toEqual([newest.a, newest.b]);
      expect(reported).toEqual(reported.toSorted((a, b) => a - b));
    });
    fc.assert(property, { seed: 3 });
  });
});

test('a delta on a stream of ours never waits for a batch, so dsh does not see it', () => {
  const { carrier, receive, sent } = start(WIRES.current);
  const heard = [];
  carrier.open('session/follow', {}, (frame) => heard.push(frame));
  const dshDeltas = [receive('a', DELTA, 0), receive('a', DELTA, 1)];
  expect(receive(sent.at(-1).streamId, DELTA, 0).stopImmediatePropagation).toHaveBeenCalled();
  expect(heard).toHaveLength(1);
  for (const event of dshDeltas) expect(event.stopImmediatePropagation).not.toHaveBeenCalled();
});

test('a first delta that waits is told although dsh cancels its stream', () => {
  const { carrier, receive, reported } = start(WIRES.current);
  receive('a', DELTA, 0);
  receive('b', DELTA, 1);
  carrier.socket.raw.send(cancelFrame('b'));
  expect(reported).toEqual([0, 1]);
});
