import * as v from 'valibot';
import type { Evidence } from '../doctor/examine.ts';
import { fromExtension } from './access.ts';
import type { HubContext } from './context.ts';

export function createDoctor({ tabs }: HubContext) {
  const DshTab = v.object({ tabId: v.number(), origin: v.string() });
  return {
    procedures: {
      'doctor.examine': fromExtension(DshTab, (tab): Promise<Evidence> => tabs.callerOf(tab)('examine', {})),
    },
  };
}
