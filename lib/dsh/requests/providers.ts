import * as v from 'valibot';
import { Id } from '../../messages/fields.ts';
import type { Host } from '../host.ts';
import { invoke } from '../invoke.ts';
import { listOf } from '../schemas.ts';
import { listModels } from './commands.ts';
import {
  describePolicy,
  editedPolicy,
  type Layers,
  ownValues,
  Policy,
  type PolicyEdit,
} from './retry-policy.ts';
import { editSettings, type Namespace, readHostSettings } from './settings.ts';

const Providers = listOf(v.object({ provider: Id, settingsNs: Id, settingsPath: v.array(Id) }));
const ProviderList = v.union([
  Providers,
  v.pipe(
    v.object({ providers: Providers }),
    v.transform(({ providers }) => providers),
  ),
]);

async function listProviders(host: Host) {
  return (await invoke(host, 'listProviders', {}, ProviderList)).map(
    ({ provider, settingsNs, settingsPath }) => ({
      id: provider,
      ns: settingsNs,
      path: [...settingsPath, 'retryPolicy'],
    }),
  );
}

function layersAt({ base, user }: Namespace, path: string[]): Layers {
  const at = (section: unknown) =>
    v.parse(Policy, path.reduce((value, key) => Object(value)[key], section) ?? {});
  return { base: at(base), user: at(user) };
}

export type ProviderPolicy = { id: string; name: string } & ReturnType<typeof describePolicy>;

/** The retry policy of each provider that is in use, or `null` where dsh keeps its settings from this page. */
export async function readPolicies(host: Host): Promise<ProviderPolicy[] | null> {
  const sections = await readHostSettings(host);
  if (!sections) return null;
  const [providers, inUse] = await Promise.all([listProviders(host), listModels(host)]);
  return providers.flatMap(({ id, ns, path }) => {
    const name = inUse.find((group) => group.id === id)?.name;
    const section = sections.find((candidate) => candidate.ns === ns);
    return name && section ? { id, name, ...describePolicy(layersAt(section, path)) } : [];
  });
}

/** Returns the edit that undoes this one. */
export async function writePolicy(host: Host, providerId: string, edit: PolicyEdit): Promise<PolicyEdit> {
  const provider = (await listProviders(host)).find(({ id }) => id === providerId);
  if (!provider) throw new Error(`dsh has no provider "${providerId}".`);
  let undo = edit;
  await editSettings(host, provider.ns, (section) => {
    const layers = layersAt(section, provider.path);
    undo = { field: edit.field, value: ownValues(layers.user)[edit.field] } as PolicyEdit;
    return [{ path: provider.path, value: editedPolicy(layers, edit) }];
  });
  return undo;
}
