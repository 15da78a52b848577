import * as v from 'valibot';
import type { PageCommand } from '../../messages/page-channel.ts';
import { Emitter } from '../../util/emitter.ts';
import { Capabilities, type EndpointProbe, PROBE_ARGUMENTS } from '../capabilities.ts';
import type { Host, HostNotice } from '../host.ts';
import { type HostCall, HostRefusal } from '../http.ts';
import type { Transport } from '../invoke.ts';
import { CALL_TIMEOUT_MS } from '../post-call.ts';
import { isDeleted, listSessions, readProjections } from '../sessions.ts';
import { historyReader } from './history.ts';
import { noticesOf } from './notices.ts';

const OwnFrame = v.object({
  stream: v.string(),
  frame: v.variant('type', [
    v.object({ type: v.literal('item'), value: v.optional(v.unknown()) }),
    v.object({ type: v.literal('end') }),
    v.object({ type: v.literal('error'), error: v.object({ code: v.string(), message: v.string() }) }),
  ]),
});
type OwnFrame = v.InferOutput<typeof OwnFrame>;

/** dsh 0.1.2 and later. Without `send` there is no socket, as in a worker. */
export function currentHost(call: HostCall, send?: (command: PageCommand) => void): Host {
  const notices = new Emitter<[HostNotice]>();
  const streams = new Map<string, (frame: OwnFrame['frame']) => void>();

  const stream: Host['stream'] =
    send &&
    ((endpoint, args, onItem, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const id = Math.random().toString(36).slice(2);
        streams.set(id, (frame) => {
          if (frame.type === 'item') return onItem(frame.value);
          streams.delete(id);
          if (frame.type === 'end') resolve();
          else reject(new HostRefusal(frame.error.code, frame.error.message));
        });
        signal.addEventListener('abort', () => {
          if (streams.delete(id)) send({ type: 'cancel-stream', id });
          resolve();
        });
        send({ type: 'open-stream', id, endpoint, args });
      }));
  const probeEndpoint: EndpointProbe | undefined =
    stream &&
    ((endpoint) =>
      stream(endpoint, PROBE_ARGUMENTS, () => {}, AbortSignal.timeout(CALL_TIMEOUT_MS)).then(
        () => undefined,
        (error: HostRefusal) => error.code,
      ));
  const transport: Transport = {
    wire: 'current',
    call,
    stream,
    capabilities: new Capabilities('current', probeEndpoint),
  };

  return {
    ...transport,
    notices,
    accept(frame) {
      for (const notice of noticesOf(frame)) {
        if (notice.kind !== 'removed') notices.emit(notice);
        else
          isDeleted(transport, notice.sessionId).then((deleted) =>
            notices.emit({ ...notice, kind: deleted ? 'deleted' : 'unloaded' }),
          );
      }
      if (v.is(OwnFrame, frame)) streams.get(frame.stream)?.(frame.frame);
    },
    listSessions: () => listSessions(transport),
    readPage: historyReader(transport),
    readProjections: ({ sessionId }) => readProjections(transport, sessionId),
  };
}
