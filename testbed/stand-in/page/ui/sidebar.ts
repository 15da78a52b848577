import { button, h, slot, watch } from './dom.ts';
import type { Sessions } from './sessions.ts';

export function sidebar(sessions: Sessions) {
  const tree = h('div', { role: 'tree', 'aria-label': 'Sessions' });
  const rows = new Map<string, HTMLElement>();

  // Rows keep their elements, as React's do, so that a click never lands on one that was just replaced.
  function rowFor(id: string) {
    const row = rows.get(id) ?? h('div', { role: 'treeitem', tabindex: '0' }, h('span'), h('span'));
    row.onclick = () => sessions.open(id);
    rows.set(id, Object.assign(row, { __reactFiber$: { memoizedProps: { node: { id } } } }));
    return row;
  }

  watch(sessions.list, ({ ids, byId, current }) => {
    const listed = ids.filter((id) => byId[id]?.origin !== 'subagent');
    for (const [index, id] of listed.entries()) {
      const row = rowFor(id);
      row.setAttribute('aria-selected', String(id === current));
      row.firstElementChild?.setAttribute('data-state', byId[id]?.running ? 'ongoing' : 'done');
      (row.lastElementChild as Element).textContent = byId[id]?.displayTitle ?? '';
      if (tree.children[index] !== row) tree.insertBefore(row, tree.children[index] ?? null);
    }
    while (tree.children.length > listed.length) tree.lastElementChild?.remove();
  });

  const create = button('New session', async () => sessions.open(await sessions.create()));
  return h('nav', { 'data-slot': 'sidebar' }, create, tree, h('footer', {}, slot('sidebar.footer.action')));
}
