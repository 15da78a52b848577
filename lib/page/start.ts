import { Client } from '../dsh/client.ts';
import { OwnStreams } from '../dsh/current/own-streams.ts';
import { currentWire } from '../dsh/current/wire.ts';
import { legacyWire } from '../dsh/legacy/wire.ts';
import { type Context, captureContext, type ModuleLoader } from '../dsh/loader.ts';
import { tapPluginFeed } from '../dsh/plugin-feed.ts';
import { Link } from '../link/link.ts';
import { isSwitchedOff, MASTER_SWITCH, onPosted, type PageCommand, post } from '../messages/page-channel.ts';
import type { PageStatus } from '../messages/page-status.ts';
import { REPAIRS } from '../repairs/index.ts';
import type { DshPage } from '../repairs/repair.ts';
import { RepairSlot } from '../repairs/runner.ts';
import { PAGE_SWITCHES } from '../repairs/switches.ts';
import { Scope } from '../util/scope.ts';
import { recordDiagnosis } from './diagnosis.ts';
import { CHANNEL_VERSION } from './handshake.ts';
import { lendListing } from './lend-listing.ts';

/** What a repair looks for should be there this long after dsh has connected, or after the page script began. */
const STARTED_AFTER_MS = { connected: 2000, atMost: 20_000 };
const RUNNING = Symbol.for('dsh-lifeline');

/**
 * The page script on a dsh page. Its two hooks, on the module loader and on the sockets, only observe. They are
 * set even with the master switch off, so that turning it on needs no reload.
 */
export function startPage(loader: ModuleLoader): void {
  // An extension update injects this script again. The copy that holds the hooks carries on.
  if (Reflect.defineProperty(loader, RUNNING, { value: {} })) runPage(loader);
  post('hello', CHANNEL_VERSION);
}

function runPage(loader: ModuleLoader): void {
  const scope = new Scope();
  const late = loader.mode !== 'queue';
  const link = new Link(scope, [currentWire, legacyWire]);
  const page: DshPage = { link, client: undefined, modules: new Map() };
  let off = PAGE_SWITCHES.filter(isSwitchedOff);
  let root: Context | undefined;
  let started = late;
  let listening = false;

  const status = (): PageStatus => ({
    wire: link.wire?.name,
    link: link.state,
    late,
    openSessionId: page.client?.openSessionId,
    repairs: slots.map(({ status }) =>
      status.state === 'no-match' && !started ? { ...status, state: 'starting', reason: undefined } : status,
    ),
    notices: slots.flatMap(({ notice }) => notice ?? []),
  });
  let posted = '';
  const postStatus = scope.guard(() => {
    const text = listening ? JSON.stringify(status()) : '';
    if (text !== posted) post('status', text);
    posted = text;
  });
  const publish = () => queueMicrotask(postStatus);
  const slots = REPAIRS.map((repair) => new RepairSlot(repair, publish));

  const findClient = scope.guard(() => {
    page.client = root && Client.of(root);
    page.client?.sessions.list.subscribe(publish);
  });
  const update = () => {
    if (!page.client) findClient();
    for (const slot of slots)
      slot.update(page, !off.includes(MASTER_SWITCH) && !off.includes(slot.status.id));
    publish();
  };
  /** A hot reload starts a plugin again, and the next update moves the repairs to what it has made. */
  const detachRepairs = () => {
    for (const slot of slots) slot.update(page, false);
  };
  const markStarted = () => {
    started = true;
    update();
  };

  page.modules = captureContext(loader, scope, (context) => {
    if (page.client) detachRepairs();
    root = context;
    page.client = undefined;
    scope.after(0, update);
  });
  tapPluginFeed(scope, (feed) => {
    if (page.pluginFeed) detachRepairs();
    page.pluginFeed?.disconnect();
    page.pluginFeed = feed;
    update();
  });
  scope.on(link.dialed, () => queueMicrotask(scope.guard(update)));
  scope.on(link.stateChanged, (state) => {
    update();
    if (state === 'live' && !started) scope.after(STARTED_AFTER_MS.connected, markStarted);
  });
  scope.after(STARTED_AFTER_MS.atMost, markStarted);
  scope.on(link.reported, (frame) => listening && !off.includes(MASTER_SWITCH) && post('frame', frame));

  recordDiagnosis(scope, page);
  if (!late && !off.includes(MASTER_SWITCH)) lendListing(link);

  const streams = new OwnStreams(link);
  const obey = (command: PageCommand) => {
    if (command.type === 'switches') {
      off = [...command.off];
      listening = true;
      posted = '';
      update();
    } else if (command.type === 'report') {
      post('status', JSON.stringify(status()));
    } else if (command.type === 'open-session') {
      page.client?.showSession(command.sessionId);
    } else if (command.type === 'open-stream') {
      streams.open(command.id, command.endpoint, command.args);
    } else if (command.type === 'cancel-stream') {
      streams.cancel(command.id);
    } else {
      const slot = slots.find(({ status }) => status.id === command.repair);
      const retry = command.type === 'retry' ? slot?.retry : undefined;
      slot?.clearNotice();
      retry?.();
    }
  };
  onPosted(
    'command',
    scope.guard((text) => obey(JSON.parse(text))),
  );

  update();
}
