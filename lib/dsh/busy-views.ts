import { type Cause, type Client, hasMembers } from './client.ts';

// D9 and the like are rows of docs/repairs.md.

/** A part of dsh that is loading or saving at this moment. */
export interface BusyView {
  name: string;
  /** Whether its call is still under way, where dsh keeps that. */
  pending?: boolean;
  /** Ends the busy state as dsh would on an error that it knows. Absent where the state is out of reach. */
  release?(cause: Cause): void;
  /** Makes the call again. Only for loads: a save is the user's to repeat. */
  reload?(): Promise<unknown>;
  /** dsh shows the cause itself once it is released. */
  showsCause?: boolean;
}

interface Manager {
  listState: string;
  listInflight: unknown;
  catalogs?: Map<string, { state: string }>;
  catalogInflight: Map<string, unknown>;
  notifier: { markDirty(): void };
  refreshList(): Promise<void>;
  refreshSubagents(id: string): Promise<void>;
  /** From 0.1.7 a session's subagents are among its projections. */
  projectionLoads?: Map<string, { state: string }>;
  projectionInflight: Map<string, unknown>;
  refreshProjections(id: string): Promise<void>;
}

interface StatusStore {
  getSnapshot(): { status?: string; saving?: boolean; catalogStatus?: string };
  update(change: (draft: { status?: string; error?: string }) => void): void;
}

/** What a settings plugin hands to its component: the one way to its private controller. */
interface Face {
  hooks?: Record<string, StatusStore>;
  controller?: { saving?: boolean; load?(): Promise<void> };
  load?(): Promise<void>;
}

interface SlotEntry {
  options: { id?: string; key?: string };
  inject?(): Face;
}

const SETTINGS_SLOTS = [
  'settings.general.item',
  ...['data', 'display', 'interaction', 'updates'].map((group) => `settings.general.group.${group}.item`),
  'settings.section',
  'settings.onboarding',
  'settings.plugin.item',
  'plugins.item',
];
const faces = new WeakMap<SlotEntry, Face | undefined>();

const managerOf = (client: Client) => client.service<{ manager: Manager }>('sessions', 'manager')?.manager;

/** D9 */
function* sessionList(client: Client): Iterable<BusyView> {
  const manager = managerOf(client);
  if (manager?.listState !== 'loading') return;
  yield {
    name: 'session list',
    pending: manager.listInflight !== null,
    release(listError) {
      Object.assign(manager, { listState: 'error', listError, listInflight: null }).notifier.markDirty();
    },
    reload: () => manager.refreshList(),
  };
}

/** D10 */
function* subagentLists(client: Client): Iterable<BusyView> {
  const manager = managerOf(client);
  const catalogs = manager?.catalogs ?? manager?.projectionLoads;
  if (!manager || !catalogs) return;
  const catalogInflight = manager.catalogs ? manager.catalogInflight : manager.projectionInflight;
  for (const [id, catalog] of catalogs) {
    if (catalog.state !== 'loading') continue;
    yield {
      name: `subagents of ${id}`,
      pending: catalogInflight.has(id),
      showsCause: true,
      release(error) {
        catalogInflight.delete(id);
        catalogs.set(id, Object.assign({ ...catalog, state: 'error' }, { error }));
        manager.notifier.markDirty();
      },
      reload: () => (manager.catalogs ? manager.refreshSubagents(id) : manager.refreshProjections(id)),
    };
  }
}

/** D11. Its stream is out of reach, so only a reload of the page starts it again. */
function* workspaces(client: Client): Iterable<BusyView> {
  const model = client.service<{ list: { state: string; invalidate(): void } }>('workspaces', 'list')?.list;
  if (!hasMembers(model, 'handleStreamFailure', 'invalidate') || model?.state !== 'loading') return;
  yield {
    name: 'workspaces',
    release: (error) => Object.assign(model, { state: 'error', error }).invalidate(),
  };
}

/** D12 to D18, and any other settings view that keeps its status the same way. */
function* settingsViews(client: Client): Iterable<BusyView> {
  const slots = client.service<{ entries(slot: string): SlotEntry[] }>('slots', 'entries');
  for (const entry of SETTINGS_SLOTS.flatMap((slot) => slots?.entries(slot) ?? [])) {
    const { hooks = {}, controller, load } = faceOf(entry) ?? {};
    for (const store of Object.values(hooks)) {
      const { status, saving, catalogStatus } = Object(store?.getSnapshot?.());
      const name = `settings: ${entry.options.id ?? entry.options.key}`;
      // A plugin's form keeps these flags in an object that nothing exposes.
      if (saving === true || catalogStatus === 'loading') yield { name };
      if (status !== 'loading' && status !== 'saving') continue;
      yield {
        name,
        showsCause: true,
        release({ message }) {
          if (controller?.saving) controller.saving = false;
          store.update((draft) => void Object.assign(draft, { status: 'error', error: message }));
        },
        reload: status === 'loading' ? (load ?? controller?.load?.bind(controller)) : undefined,
      };
    }
  }
}

function faceOf(entry: SlotEntry): Face | undefined {
  if (!faces.has(entry)) {
    faces.set(entry, undefined);
    try {
      if (entry.inject?.length === 0) faces.set(entry, entry.inject());
    } catch {
      // Another plugin's entry, which wants more than we can give it.
    }
  }
  return faces.get(entry);
}

/** D19 */
function* firstPrompt(client: Client): Iterable<BusyView> {
  const session = client.openSession;
  if (!session?.firstPromptPendingTurn || !session.promptError) return;
  yield {
    name: 'first prompt',
    pending: false,
    showsCause: true,
    release: () => Object.assign(session, { firstPromptPendingTurn: false }).notifier.markDirty(),
  };
}

export function busyViews(client: Client): BusyView[] {
  return [sessionList, subagentLists, workspaces, settingsViews, firstPrompt].flatMap((find) => [
    ...find(client),
  ]);
}
