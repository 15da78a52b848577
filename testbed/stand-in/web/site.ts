import { BOOTSTRAP_ID, type PageFiles } from './bundles.ts';

/** Changes the text of a package's bundle before it is served. */
export type RewriteBundle = (text: string, id: string) => string;

const REV = 'standin';
const comboUrl = (ids: string[]) => `plugins/??${ids.map((id) => `${id}/client.js`)}&rev=${REV}`;

const QUEUEING_LOADER = `(() => {
  const pendingQueue = [];
  window.__ModuleLoader__ = {
    mode: "queue",
    pendingQueue,
    load(registration) { pendingQueue.push(registration); },
    create(staticModules) {
      if (this.mode !== "queue") throw new Error("client-modules: create called after boot");
      const [bootstrap] = pendingQueue.splice(pendingQueue.findIndex(({ id }) => id === "${BOOTSTRAP_ID}"), 1);
      return bootstrap.factory().createModuleSystem(this, staticModules);
    },
  };
})()`;

function indexDocument(ids: string[]) {
  const boot = {
    entries: ids.map((id) => ({ id, url: comboUrl([id]), rev: REV, inject: [], immediately: true })),
    batches: [{ phase: 'application', url: comboUrl(ids), rev: REV, entries: ids }],
  };
  return `<!doctype html>
<html lang="en">
<head><script>${QUEUEING_LOADER}</script>
<link rel="preload" as="script" href="${comboUrl(ids)}">
<script src="${comboUrl([BOOTSTRAP_ID])}"></script>
<script>globalThis["__DSH_BOOT__"] = ${JSON.stringify(boot)}</script>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>DeepSeek Harness</title>
<link rel="icon" href="favicon.svg">
<link rel="stylesheet" href="assets/style.css">
<script type="module" src="assets/shell.js"></script>
</head>
<body><div id="root"></div></body>
</html>`;
}

/** The index document, and the public files by their request target. */
export function createSite({ shell, style, bundles }: PageFiles, rewrite: RewriteBundle = (text) => text) {
  const texts = new Map([...bundles].map(([id, text]) => [id, rewrite(text, id)]));
  const plugins = [...bundles.keys()].filter((id) => id !== BOOTSTRAP_ID);
  const assets = new Map([
    ['/assets/shell.js', { type: 'text/javascript', text: shell }],
    ['/favicon.svg', { type: 'image/svg+xml', text: '<svg xmlns="http://www.w3.org/2000/svg"/>' }],
    ['/favicon.ico', { type: 'image/x-icon', text: '' }],
    ['/assets/style.css', { type: 'text/css', text: style }],
  ]);
  for (const ids of [plugins, ...[...bundles.keys()].map((id) => [id])]) {
    assets.set(`/${comboUrl(ids)}`, {
      type: 'text/javascript',
      text: ids.map((id) => texts.get(id)).join('\n'),
    });
  }
  return { index: indexDocument(plugins), assets };
}

export type Site = ReturnType<typeof createSite>;
