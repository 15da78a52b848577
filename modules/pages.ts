import { defineWxtModule } from 'wxt/modules';

/** Bundles each extension page by itself. Every file that a page fetches delays it, and shared chunks make up to eight. */
export default defineWxtModule((wxt) => {
  wxt.hook('entrypoints:grouped', (_wxt, groups) => {
    const apart = groups.flatMap((group): typeof groups =>
      Array.isArray(group) ? group.map((page) => [page]) : [group],
    );
    groups.splice(0, groups.length, ...apart);
  });
});
