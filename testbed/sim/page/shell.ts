import * as cordis from '@deepseek-ai/cordis';
import * as store from '@deepseek-ai/dsh-client-store';
import { createModuleSystem, type ModuleLoader } from '../../stand-in/page/modules.ts';

/** Starts the plugins that have registered, and leaves their context where the simulation finds it. */
const loader: ModuleLoader = Reflect.get(globalThis, '__ModuleLoader__');
const ids = loader.pendingQueue.map(({ id }) => id);
const modules = createModuleSystem(loader, {
  '@deepseek-ai/cordis': cordis,
  '@deepseek-ai/dsh-client-store': store,
});
const root = new cordis.Context();
for (const id of ids) root.plugin(modules.resolve(id));
Object.assign(globalThis, { root });
