import { NoInput, procedure } from '../../messages/rpc.ts';
import type { Quota } from '../../usage/quota.ts';
import type { Tab } from '../tab.ts';

export function usageProcedures(tab: Tab) {
  return {
    'usage.quota': procedure(NoInput, (): Promise<Quota> | undefined => tab.features.peek()?.usage.quota()),
  };
}
