import type { Context } from '@deepseek-ai/cordis';
import type { Connection } from '../client/connection.ts';
import { type JournalOptions, JournalStream, type StreamFactory } from '../client/journal-stream.ts';
import { startRemote } from '../client/remote.ts';
import type { HistoryRecord } from '../wire/session-events.ts';
import { validateRunningAttempt } from './running-attempt.ts';
import type { Typert } from './typert-plugin.ts';

export { RemoteSnapshotStream } from '../client/snapshot-stream.ts';
export { isRemoteFailure, RemoteStreamCarrierError } from '../wire/errors.ts';

/** Runs the validator where 0.1.3 to 0.1.7 do: as a snapshot is published, inside the session's `doOpen`. */
export abstract class RemoteJournalStream<Page> extends JournalStream<Page, HistoryRecord> {
  constructor(remote: StreamFactory, options: JournalOptions<Page, HistoryRecord>) {
    super(remote, {
      ...options,
      publish(change) {
        if (change.type === 'replace') validateRunningAttempt(change.entries);
        options.publish(change);
      },
    });
  }
}

export const inject = ['typert', 'connection'];

export function apply(ctx: Context) {
  const { remote } = startRemote(ctx.get<Connection>('connection'), {
    muxUrl: new URL('api/remote.mux', document.baseURI).href.replace(/^http/, 'ws'),
    connected: () => ctx.emit('connection/reset'),
    agentScope: (id) => ctx.get<Typert>('typert').contexts.getClient('agent')?.resolve(id),
  });
  ctx.provide('remote', remote);
  for (const name of ['session', 'commands', 'subagents'] as const)
    ctx.provide(`remote.${name}`, remote[name]);
}
