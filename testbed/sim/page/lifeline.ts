import { startPage } from '../../../lib/page/start.ts';

startPage(Reflect.get(globalThis, '__ModuleLoader__'));
