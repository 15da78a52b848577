import bcd, { type CompatStatement, type Identifier } from '@mdn/browser-compat-data' with { type: 'json' };

type Floors = Partial<Record<keyof CompatStatement['support'], number>>;

function isLacking({ __compat }: Identifier, floors: Floors): boolean {
  const has = (browser: keyof Floors, floor: number) =>
    [__compat?.support[browser] ?? []]
      .flat()
      .some(({ version_added: added, flags }) => !flags && Number(String(added).replace('≤', '')) <= floor);
  return (
    !!__compat && Object.entries(floors).some(([browser, floor]) => !has(browser as keyof Floors, floor))
  );
}

const membersOf = (owner: Identifier) =>
  Object.entries(owner).filter(([name]) => /^[a-z]\w+$/.test(name)) as [string, Identifier][];

/**
 * The built-ins that `source` names and a browser at one of `floors` lacks, by MDN's compatibility data. A method
 * counts only under a name that no older built-in has. It reads text, so some of what it finds is guarded or a namesake.
 */
export function lackingApis(source: string, floors: Floors): string[] {
  const builtIns = Object.entries(bcd.javascript.builtins ?? {}) as [string, Identifier][];
  const owners = [...builtIns, ...(Object.entries(bcd.api) as [string, Identifier][])];
  const oldNames = new Set(
    owners.flatMap(([, owner]) =>
      membersOf(owner).flatMap(([name, member]) => (isLacking(member, floors) ? [] : name)),
    ),
  );
  const statics = new Set(source.match(/\b[A-Z]\w+\.[a-z]\w+/g));
  const methods = new Set(source.match(/\.[a-z]\w+\(/g));
  const found = owners.flatMap(([ownerName, owner]) =>
    membersOf(owner).flatMap(([key, member]) => {
      const name = key.replace('_static', '');
      if (!isLacking(member, floors)) return [];
      if (statics.has(`${ownerName}.${name}`)) return `${ownerName}.${name}`;
      const isMethod = ownerName in (bcd.javascript.builtins ?? {}) && !oldNames.has(name);
      return isMethod && methods.has(`.${name}(`) ? `.${name}()` : [];
    }),
  );
  return [...new Set(found)].sort();
}
