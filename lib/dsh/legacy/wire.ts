import type { Wire } from '../../link/wire.ts';
import { Scope } from '../../util/scope.ts';
import { createPathPattern } from '../operations.ts';
import { Feed } from './feed.ts';
import { isReported, readHead } from './frames.ts';

export const legacyWire: Wire = {
  name: 'legacy',
  sockets: ['/api/events.mux', '/api/events.host'],
  readCalls: createPathPattern('legacy', 'read', 'subagent.list', 'subagent.history'),
  promptCalls: createPathPattern('legacy', 'prompt'),

  carry: (socket, link) => new Feed(socket, link),

  listen(socket, link) {
    socket.reader = (text) => {
      const head = readHead(text);
      if (!head) return;
      if (head.method === 'host/session-removed' && head.sessionId && link.carrier instanceof Feed) {
        link.carrier.unloaded(head.sessionId);
      }
      if (isReported(head)) link.reported.emit(text);
    };
  },

  // This client has no reconnect method. Its backoff is a timer whose callback, `done`, cancels the timer and
  // may be called early. Its delay is jittered. The one with a round delay waits for sockets, even failed ones.
  redialer(scope, link) {
    let outage: Scope | undefined;
    let endBackoff: (() => void) | undefined;
    let endHandshake: (() => void) | undefined;
    let wanted = false;
    scope.onEnd(() => outage?.end());
    scope.on(link.dialed, () => {
      endBackoff = undefined;
      wanted = false;
    });
    const watchTimersWhileDown = () => {
      outage?.end();
      if (link.state === 'live' || link.state === 'connecting') return;
      outage = new Scope();
      outage.wrap(window, 'setTimeout', (proceed, [callback, ms]) => {
        if (typeof callback !== 'function' || callback.name !== 'done') return proceed();
        if (Number.isInteger(ms)) endHandshake = callback as () => void;
        else {
          endBackoff = callback as () => void;
          if (wanted) queueMicrotask(endBackoff);
        }
        return proceed();
      });
    };
    scope.on(link.stateChanged, watchTimersWhileDown);
    watchTimersWhileDown();
    return () => {
      wanted = true;
      endBackoff?.();
      // Not before dsh has heard that its sockets closed, or it would take them for open.
      scope.after(
        0,
        () => link.sockets.some((socket) => socket.isOpen || socket.isDialing) || endHandshake?.(),
      );
    };
  },
};
