import * as v from 'valibot';
import type { ProviderPolicy } from '../../dsh/requests/providers.ts';
import { PolicyEdit } from '../../dsh/requests/retry-policy.ts';
import { Id } from '../../messages/fields.ts';
import { NoInput } from '../../messages/rpc.ts';
import { AutoSettings } from '../../requests/auto-continue.ts';
import { openCards } from '../../store/cards.ts';
import { serialized } from '../../util/async.ts';
import { fromAnyone, fromExtension, fromTab } from '../access.ts';
import type { HubContext } from '../context.ts';
import { changed } from '../tabs.ts';
import type { Reach } from './reach.ts';
import type { InboxStore } from './store.ts';

const Change = v.object({ origin: Id, provider: Id, edit: PolicyEdit });
type Change = v.InferOutput<typeof Change>;

/** Each provider comes with the edits that put back what it had before the first change made here. */
export type HostPolicies = (ProviderPolicy & { undo: PolicyEdit[] })[] | 'no-tab' | 'locked';

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export function createPolicy(
  { platform, tabs }: HubContext,
  store: InboxStore,
  reach: Reach,
  isOverBudget: () => Promise<boolean>,
) {
  let auto: AutoSettings | undefined;
  const readAuto = async () =>
    (auto ??= v.parse(v.fallback(AutoSettings, {}), await platform.durable.get('autoContinue')));
  const readUndos = async () =>
    v.parse(v.fallback(v.array(Change), []), await platform.durable.get('policyUndo'));

  /** Takes only the fields that changed, so two forms never undo each other. */
  const setAuto = serialized(async (fields: AutoSettings): Promise<void> => {
    const next = { ...(await readAuto()), ...fields };
    await platform.durable.set('autoContinue', next);
    auto = next;
    if (fields.on === false) {
      const planned = (await openCards(await store.database())).filter(({ plan }) => plan?.by === 'auto');
      await store.update(planned, (card) => ({ ...card, plan: undefined }));
    }
    await tabs.announce('policy');
  });

  const edit = serialized(async ({ origin, provider, edit }: Change): Promise<void> => {
    const tab = await reach.find(origin);
    if (!tab) throw new Error('No tab is connected to this host.');
    const undo: Change = {
      origin,
      provider,
      edit: await tab.call('requests.editPolicy', { provider, edit }),
    };
    const undos = await readUndos();
    const first =
      undos.find(
        (other) => other.origin === origin && other.provider === provider && other.edit.field === edit.field,
      ) ?? undo;
    const others = undos.filter((other) => other !== first);
    await platform.durable.set('policyUndo', isSame(first.edit, edit) ? others : [...others, first]);
    await tabs.announce('policy', origin);
  });

  async function readPolicies(origin: string): Promise<HostPolicies> {
    const tab = await reach.find(origin);
    if (!tab) return 'no-tab';
    const [policies, undos] = await Promise.all([tab.call('requests.policies', {}), readUndos()]);
    const undoOf = ({ id, own }: ProviderPolicy) =>
      undos
        .filter((undo) => undo.origin === origin && undo.provider === id)
        .map((undo) => undo.edit)
        .filter(({ field, value }) => !isSame(own[field], value));
    return policies?.map((policy) => ({ ...policy, undo: undoOf(policy) })) ?? 'locked';
  }

  return {
    readAuto,
    procedures: {
      'policy.auto': fromAnyone(NoInput, async () => {
        const settings = await readAuto();
        return { ...settings, overBudget: !!settings.on && (await isOverBudget()) };
      }),
      'policy.setAuto': fromExtension(AutoSettings, setAuto),
      'policy.providers': fromExtension(v.object({ origin: Id }), ({ origin }) => readPolicies(origin)),
      'policy.edit': fromExtension(Change, edit),
      'policy.changed': fromTab(NoInput, (): void => platform.sendToExtensionPages(changed('policy'))),
    },
  };
}
