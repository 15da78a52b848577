import type { Wire } from '../../link/wire.ts';
import { createPathPattern } from '../operations.ts';
import { Mux } from './mux.ts';

export const currentWire: Wire = {
  name: 'current',
  sockets: ['/api/remote.mux'],
  readCalls: createPathPattern('current', 'read', 'subagents/list'),
  promptCalls: createPathPattern('current', 'prompt'),

  carry: (socket, link) => new Mux(socket, link),

  redialer: (_scope, _link, client) => () =>
    client()?.service<{ reconnect(): void }>('connection', 'reconnect')?.reconnect(),
};
