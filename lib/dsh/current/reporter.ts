import type { Emitter } from '../../util/emitter.ts';
import { deltaSampler } from '../deltas.ts';
import { REPORTED_PROJECTIONS } from '../reported.ts';
import { EVENTS_ENDPOINT, HISTORY_ENDPOINT } from './frames.ts';
import type { Stream } from './mux.ts';

const CONTROL = new RegExp(`"type":"queue"|"key":"(${REPORTED_PROJECTIONS.join('|')})"`);
const LIVE_EVENT = /"value":\{"type":"event"/;

/** Passes on the few items of dsh's streams that are of interest outside the page, without parsing them. */
export function reporter(
  reported: Emitter<[string]>,
): (stream: Stream, frame: string, isDelta: boolean) => void {
  const isSampled = deltaSampler();
  return ({ id, endpoint, payload }, frame, isDelta) => {
    if (
      endpoint === EVENTS_ENDPOINT
        ? frame.includes('"type":"emit"')
        : endpoint === 'session/control' && CONTROL.test(frame)
    ) {
      reported.emit(frame);
    } else if (
      endpoint === HISTORY_ENDPOINT &&
      LIVE_EVENT.test(frame.slice(0, 200)) &&
      isSampled(id, isDelta)
    ) {
      // An event does not name its session. The request that opened the stream does.
      reported.emit(`{"follow":${JSON.stringify(payload)},"frame":${frame}}`);
    }
  };
}
