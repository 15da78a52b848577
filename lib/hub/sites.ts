import * as v from 'valibot';
import { NoInput } from '../messages/rpc.ts';
import { serialized } from '../util/async.ts';
import { fromAnyone, fromExtension, maySee } from './access.ts';
import type { HubContext } from './context.ts';

export const MAX_SITE_NAME_LENGTH = 60;

/** The browser's host permissions. One grant covers every port of a host name. */
export interface HostGrants {
  /** An origin for each single host that the user has granted. */
  list(): Promise<string[]>;
  covers(origin: string): Promise<boolean>;
  revoke(origin: string): Promise<unknown>;
  onChange(listener: () => void): void;
}

export interface Site {
  origin: string;
  name: string;
  allowed: boolean;
}

const Origin = v.pipe(
  v.string(),
  v.regex(/^https?:\/\//),
  v.url(),
  v.transform((address) => new URL(address).origin),
);
const Name = v.pipe(
  v.string(),
  v.transform((name) => name.replace(/\s+/g, ' ').trim()),
  v.maxLength(MAX_SITE_NAME_LENGTH, `A name has at most ${MAX_SITE_NAME_LENGTH} characters.`),
);
/** The origins that the user has enabled or named. One without a name has an empty one. */
const Names = v.fallback(v.record(v.string(), v.string()), () => ({}));
type Names = v.InferOutput<typeof Names>;

const grantOf = (origin: string) => origin.replace(/:\d+$/, '');

export function createSites({ platform, tabs }: HubContext) {
  const { grants } = platform;
  const read = async () => v.parse(Names, await platform.durable.get('sites'));
  const change = serialized(async (edit: (names: Names) => Names) => {
    await platform.durable.set('sites', edit(await read()));
    await tabs.announce('sites');
  });
  const keep = (names: Names, isKept: (origin: string) => boolean) =>
    Object.fromEntries(Object.entries(names).filter(([origin]) => isKept(origin)));
  const covers = async (origin: string) => (await grants?.covers(origin)) ?? true;
  grants?.onChange(() => tabs.announce('sites'));

  async function list({ open }: { open: string[] }): Promise<Site[]> {
    const names = await read();
    const known = [...Object.keys(names), ...open];
    const unvisited = ((await grants?.list()) ?? []).filter((grant) => !known.map(grantOf).includes(grant));
    const origins = [...new Set([...known, ...unvisited])].sort();
    const sites = await Promise.all(
      origins.map(async (origin) => ({ origin, name: names[origin] ?? '', allowed: await covers(origin) })),
    );
    // A removed host's tabs go on reporting until they are reloaded.
    return sites.filter(({ origin, allowed }) => allowed || origin in names);
  }

  return {
    procedures: {
      /** The hosts that are remembered or granted, and those that are `open` in a tab. */
      'sites.list': fromExtension(v.object({ open: v.array(Origin) }), list),
      'sites.allows': fromExtension(v.object({ origin: Origin }), ({ origin }) => covers(origin)),
      'sites.names': fromAnyone(NoInput, async (_input, caller) =>
        keep(await read(), (origin) => maySee(caller, origin)),
      ),
      /** Without a name, it only remembers the origin: the browser's grant does not say which port. */
      'sites.save': fromExtension(v.object({ origin: Origin, name: v.optional(Name) }), ({ origin, name }) =>
        change((names) => ({ ...names, [origin]: name ?? names[origin] ?? '' })),
      ),
      /** Undoes a first save. The grant and the host's other ports stay. */
      'sites.forget': fromExtension(v.object({ origin: Origin }), ({ origin }) =>
        change((names) => keep(names, (other) => other !== origin)),
      ),
      'sites.remove': fromExtension(v.object({ origin: Origin }), async ({ origin }) => {
        await grants?.revoke(origin);
        await change((names) => keep(names, (other) => grantOf(other) !== grantOf(origin)));
      }),
    },
  };
}
