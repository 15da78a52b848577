import type { LinkEvent, PageRecord } from '../doctor/page-record.ts';
import { HISTORY_ENDPOINT } from '../dsh/current/frames.ts';
import { Mux } from '../dsh/current/mux.ts';
import { readDshVersion } from '../dsh/loader.ts';
import { GAPS, lacks } from '../engine/gaps.ts';
import type { TappedSocket } from '../link/socket-tap.ts';
import type { Carrier } from '../link/wire.ts';
import { onPosted, post } from '../messages/page-channel.ts';
import type { DshPage } from '../repairs/repair.ts';
import type { Scope } from '../util/scope.ts';

const KEPT_EVENTS = 20;

const awaitsHistory = (carrier: Carrier | undefined) =>
  carrier instanceof Mux &&
  [...carrier.streams.values()].some(({ endpoint, answered }) => endpoint === HISTORY_ENDPOINT && !answered);

/** Keeps the link's recent past, and tells the doctor when it asks. */
export function recordDiagnosis(scope: Scope, page: DshPage): void {
  const { link } = page;
  let timeline: LinkEvent[] = [];
  const note = (event: LinkEvent) => {
    timeline = [...timeline, event].slice(-KEPT_EVENTS);
  };

  // dsh closes the other sockets when one ends, so only the first to end tells why.
  const noteDrop = (socket: TappedSocket, liveAt: number, code: number) => {
    const time = Date.now();
    if (timeline.at(-1)?.kind !== 'live') return;
    const awaitingHistory = awaitsHistory(link.carrier);
    note({
      kind: 'drop',
      time,
      code,
      livedMs: time - liveAt,
      quietMs: time - socket.heardAt,
      awaitingHistory,
    });
  };
  scope.on(link.stateChanged, (state) => {
    if (state !== 'live') return;
    const time = Date.now();
    note({ kind: 'live', time });
    for (const socket of link.sockets) socket.closed.on((code) => noteDrop(socket, time, code));
  });
  scope.on(link.dialed, ({ socket }) => {
    const before = timeline.at(-1);
    socket.closed.on(() => {
      if (timeline.at(-1) !== before) return;
      const count = before?.kind === 'refused' ? before.count + 1 : 1;
      if (count > 1) timeline.pop();
      note({ kind: 'refused', time: Date.now(), count });
    });
  });

  const tell = (carrier: PageRecord['carrier']) => {
    const session = page.client?.openSession;
    const record: PageRecord = {
      timeline,
      roundTrips: [...link.patience.roundTrips],
      dshVersion: readDshVersion(page.modules),
      gaps: GAPS.filter(lacks),
      history: session && {
        state: session.openState,
        code: session.openError?.code,
        message: session.openError?.message?.slice(0, 500),
      },
      carrier,
    };
    post('diagnosis', JSON.stringify(record));
  };
  const check = async () => (link.state === 'live' && (await link.carrier?.check())) || 'unknown';
  onPosted(
    'diagnose',
    scope.guard(async () => {
      tell('checking');
      const verdict = await check();
      // A host that is busy for a moment must not be called dead.
      tell(verdict === 'dead' ? await check() : verdict);
    }),
  );
}
