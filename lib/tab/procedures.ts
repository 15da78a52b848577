import { clientProcedures } from '../hub/client.ts';
import { NoInput, procedure } from '../messages/rpc.ts';
import { doctorProcedures } from './doctor/procedures.ts';
import { requestProcedures } from './requests/procedures.ts';
import type { Tab } from './tab.ts';
import { usageProcedures } from './usage/procedures.ts';

/** What the hub can ask of a tab. */
export function tabProcedures(tab: Tab) {
  return {
    ...clientProcedures(tab.hub),
    ...requestProcedures(tab),
    ...usageProcedures(tab),
    ...doctorProcedures(tab),
    togglePanel: procedure(NoInput, (): void => tab.shortcutPressed.emit()),
  };
}

export type TabProcedures = ReturnType<typeof tabProcedures>;
