import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../support/stage.ts';
import { loadRecordings } from './files.ts';
import { createSessions, readHost } from './scenario.ts';
import { recordTraffic } from './traffic.ts';

/** Packed runs of chunks, from dsh 0.1.2, whose client the fake host serves. That release's schemas check them. */
const SHAPES_OF_0_1_2 = /\(chunks\)|^event chunkrow\//;
/** What lies under these keys has one shape wherever it is found. */
const ROOTS_BY_KEY = new Map([
  ['values', 'projections'],
  ['retryPolicy', 'retryPolicy'],
]);

const isSessionId = (key) => /[0-9a-f]{8}-[0-9a-f]{4}-/.test(key);

/** Each leaf of `value` as its path and type. An event's path starts at the event. */
function listShapes(value, path) {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => listShapes(item, `${path}[]`));
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  if (value.type === 'projection' && value.key) return listShapes(value.value, `projections.${value.key}`);
  const prefix =
    'seq' in value && 'data' in value ? `event ${value.type}` : path + (value.type ? `(${value.type})` : '');
  return Object.entries(value).flatMap(([key, item]) =>
    listShapes(item, ROOTS_BY_KEY.get(key) ?? `${prefix}.${isSessionId(key) ? '*' : key}`),
  );
}

const listTrafficShapes = ({ calls, streams, frames }) => [
  ...calls.flatMap(({ endpoint, value }) => listShapes(value, endpoint)),
  ...streams.flatMap(({ endpoint, frames }) => listShapes(frames, endpoint)),
  ...frames.flatMap((frame) => listShapes(frame, frame.value?.event ?? 'frame')),
];

test('the fake host sends no field, in a reply or an event, that real dsh does not send', async () => {
  const host = await startHost('current', { fastRetries: true });
  const { adapter, traffic, close } = await recordTraffic(host);
  onTestFinished(close);
  await createSessions(host);
  await readHost(adapter);

  const realShapes = new Set(Object.values(loadRecordings()).flatMap(listTrafficShapes));
  const fakeShapes = new Set(listTrafficShapes(traffic));
  expect(fakeShapes.size).toBeGreaterThan(200);
  expect([...fakeShapes.difference(realShapes)].filter((shape) => !SHAPES_OF_0_1_2.test(shape))).toEqual([]);
});
