import * as cordis from '@deepseek-ai/cordis';
import * as store from '@deepseek-ai/dsh-client-store';
import type { ModuleLoader } from './modules.ts';

const page = globalThis as unknown as {
  __ModuleLoader__: ModuleLoader;
  __DSH_BOOT__: { entries: { id: string }[]; batches: { url: string }[] };
};

const runScript = (src: string) =>
  new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror }));
  });

const modules = page.__ModuleLoader__.create({
  '@deepseek-ai/cordis': cordis,
  '@deepseek-ai/dsh-client-store': store,
});
await Promise.all(page.__DSH_BOOT__.batches.map(({ url }) => runScript(url)));

// dsh has no link to a session. Its client opens the one that this key names.
const sessionId = new URLSearchParams(location.search).get('session');
if (sessionId) localStorage.setItem('dsh.sessions.current', JSON.stringify({ sessionId }));

const root = new cordis.Context();
await Promise.all(page.__DSH_BOOT__.entries.map(({ id }) => root.plugin(modules.resolve(id))));
