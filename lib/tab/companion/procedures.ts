import { CompanionCommand } from '../../companion/report.ts';
import { procedure } from '../../messages/rpc.ts';
import type { Refusal } from '../../requests/card.ts';
import type { Tab } from '../tab.ts';
import { companionOf } from './index.ts';

export function companionProcedures({ features }: Pick<Tab, 'features'>) {
  return {
    'companion.send': procedure(CompanionCommand, async ({ name, input }): Promise<Refusal | undefined> => {
      const connection = features.peek()?.connection;
      if (!connection) return { kind: 'no-tab' };
      const reply = await companionOf(connection).call(name, input);
      if (reply === 'settled') return { kind: 'settled' };
    }),
  };
}
