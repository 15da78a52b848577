import * as v from 'valibot';
import type { Route } from '../../requests/turn.ts';
import { sleep } from '../../util/async.ts';
import type { Host, HostNotice } from '../host.ts';
import { HostRefusal } from '../http.ts';
import { invoke, isUnavailable } from '../invoke.ts';
import { listOf } from '../schemas.ts';

const CONFLICT_TRIES = 5;
const DEFAULT_MODEL = 'agent-default-model';
/** The delays between the reads that wait for dsh to save a default model, about 10 s in all. */
const SAVE_POLL_DELAYS_MS = [50, 100, 200, 400, 800, 1600, 3200, 3200];

const Section = v.fallback(v.record(v.string(), v.unknown()), {});
const Namespace = v.object({
  ns: v.string(),
  revision: v.number(),
  value: Section,
  base: Section,
  user: Section,
});
export type Namespace = v.InferOutput<typeof Namespace>;
const Description = v.object({ writable: v.boolean(), namespaces: listOf(Namespace) });

/** With no `value`, the user's setting is removed and dsh's own applies again. */
export interface Edit {
  path: string[];
  value?: unknown;
}

export const isSettingsChange = (notice: HostNotice) =>
  notice.kind === 'signal' && /^(settings\/document-updated|llm\/adapters-updated)$/.test(notice.name);

/** Nothing where this page may not change them: dsh allows that on loopback only. */
export async function readHostSettings(host: Host): Promise<Namespace[] | undefined> {
  try {
    const { writable, namespaces } = await invoke(host, 'readSettings', {}, Description);
    return writable ? namespaces : undefined;
  } catch (error) {
    if (!(error instanceof HostRefusal && error.code === 'http/403')) throw error;
  }
}

/** Works the edits out from the newest settings, and again if someone else writes first. */
export async function editSettings(
  host: Host,
  ns: string,
  editsFor: (section: Namespace) => Edit[],
): Promise<void> {
  for (let tries = 1; ; tries++) {
    const section = (await readHostSettings(host))?.find((candidate) => candidate.ns === ns);
    if (!section) throw new Error('dsh does not let this page change that setting.');
    const ops = editsFor(section).map((edit) => ({
      op: edit.value === undefined ? 'unset' : 'set',
      ...edit,
    }));
    if (ops.length === 0) return;
    const change = { ns, ops, expectedRevision: section.revision };
    try {
      await invoke(host, 'writeSettings', change, v.unknown());
      return;
    } catch (error) {
      if (tries === CONFLICT_TRIES || !(error instanceof HostRefusal && error.code.endsWith('conflict')))
        throw error;
    }
  }
}

/** Notes the default model, and gives the way to put it back after `route` has taken its place. */
export async function rememberDefaultModel(
  host: Host,
): Promise<((route: Route) => Promise<void>) | undefined> {
  const readSection = async () => (await readHostSettings(host))?.find(({ ns }) => ns === DEFAULT_MODEL);
  const earlier = await readSection().catch((error) => {
    if (!isUnavailable(error)) throw error;
  });
  if (!earlier || !host.capabilities.getForm('writeSettings')) return;

  /** From 0.2.2, `selectModel` answers before it has saved the default. */
  async function waitForSave(before: Namespace, { provider, model }: Route): Promise<void> {
    for (const delayMs of SAVE_POLL_DELAYS_MS) {
      if ((await readSection())?.revision !== before.revision) return;
      await sleep(delayMs);
    }
    // Saving the default over itself need not change the revision.
    if (before.value.provider === provider && before.value.model === model) return;
    throw new Error(`dsh had not yet saved ${model} as its default model, and may still do so.`);
  }

  return async (route) => {
    const { provider, model, reasoningEffort } = earlier.value;
    if (provider === route.provider && model === route.model && reasoningEffort === undefined) return;
    await waitForSave(earlier, route);
    await editSettings(host, DEFAULT_MODEL, ({ value, user }) => {
      // Any other default is a choice that the user has made since.
      if (value.provider !== route.provider || value.model !== route.model) return [];
      return Object.keys({ ...user, ...earlier.user }).map((key) => ({
        path: [key],
        value: earlier.user[key],
      }));
    });
  };
}
