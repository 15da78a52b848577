import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { isMissingEndpointCode, PROBE_ARGUMENTS } from '../../lib/dsh/capabilities.ts';
import { currentHost } from '../../lib/dsh/current/host.ts';
import { HostRefusal, hostCaller } from '../../lib/dsh/http.ts';
import { legacyHost } from '../../lib/dsh/legacy/host.ts';
import { loopback } from '../../testbed/net.ts';
import { openPagePort } from '../support/page-port.ts';

const createAdapter = (wire, call, send) => (wire === 'current' ? currentHost(call, send) : legacyHost(call));
const toJson = (value) => JSON.parse(JSON.stringify(value));

function settleCall({ value, error }, schema) {
  if (error) throw new HostRefusal(error.code, error.message);
  return v.parse(schema, value);
}

/** The product's adapter on a running host, and `traffic`, which gains all that passes between them. */
export async function recordTraffic(host) {
  const traffic = { wire: host.wire, calls: [], streams: [], frames: [] };
  const page = await openPagePort(host);
  const callHost = hostCaller(`${loopback(host.port)}/`);
  const streamsById = new Map();

  async function call(endpoint, payload, schema, signal) {
    const result = await callHost(endpoint, payload, v.unknown(), signal).then(
      (value) => ({ value }),
      ({ code, message }) => ({ error: { code, message } }),
    );
    const entry = toJson({ endpoint, payload, ...result });
    if (!traffic.calls.some((earlier) => isDeepStrictEqual(earlier, entry))) traffic.calls.push(entry);
    return settleCall(result, schema);
  }
  function send(command) {
    if (command.type === 'open-stream') {
      const stream = toJson({ endpoint: command.endpoint, args: command.args, frames: [] });
      streamsById.set(command.id, stream);
      traffic.streams.push(stream);
    }
    page.send(command);
  }

  const adapter = createAdapter(host.wire, call, send);
  page.frames.on((frame) => {
    if (frame.stream) streamsById.get(frame.stream).frames.push(frame.frame);
    else traffic.frames.push(frame);
    adapter.accept(frame);
  });
  return { adapter, traffic, close: page.close };
}

/** The product's adapter on recorded traffic. A request that the recording lacks throws. */
export function replayTraffic({ wire, calls, streams, frames }) {
  const answered = new Set();
  /** Equal requests get their recorded answers in order, and then the last one again. */
  function takeEntry(entries, request) {
    const matches = entries.filter((entry) =>
      Object.entries(toJson(request)).every(([key, value]) => isDeepStrictEqual(entry[key], value)),
    );
    const entry = matches.find((match) => !answered.has(match)) ?? matches.at(-1);
    if (!entry)
      throw new Error(`The recording lacks ${JSON.stringify(request)}. Run \`npm run compat -- --record\`.`);
    answered.add(entry);
    return entry;
  }
  const isMissing = (endpoint) =>
    wire === 'current' &&
    isMissingEndpointCode(takeEntry(streams, { endpoint, args: PROBE_ARGUMENTS }).frames[0].error.code);

  async function call(endpoint, payload, schema) {
    if (isMissing(endpoint)) throw new HostRefusal('http/404', `${endpoint}: HTTP 404`);
    return settleCall(takeEntry(calls, { endpoint, payload }), schema);
  }
  function send({ type, id, endpoint, args }) {
    if (type !== 'open-stream') return;
    for (const frame of takeEntry(streams, { endpoint, args }).frames)
      queueMicrotask(() => adapter.accept({ stream: id, frame }));
  }

  const adapter = createAdapter(wire, call, send);
  return { adapter, playFrames: () => frames.map(adapter.accept) };
}
