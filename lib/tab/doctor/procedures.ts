import { CHECK_MS, type Evidence, examine } from '../../doctor/examine.ts';
import { NoInput, procedure } from '../../messages/rpc.ts';
import { within } from '../../util/async.ts';
import { companionOf } from '../companion/index.ts';
import type { Tab } from '../tab.ts';

async function examineCompanion(tab: Tab): Promise<Evidence['companion']> {
  const connection = tab.features.peek()?.connection;
  if (!connection || !tab.page.isLive.peek()) return;
  const companion = companionOf(connection);
  if (!companion.status.peek()) await within(CHECK_MS, companion.refresh());
  const status = companion.status.peek();
  if (status?.kind !== 'ready') return status;
  return { kind: 'ready', version: status.hello.version, hooks: status.hello.hooks };
}

/** The doctor's checks, with what a running tab knows besides. */
export async function examineTab(tab: Tab): Promise<Evidence> {
  const [evidence, companion] = await Promise.all([
    examine(tab.page.status.peek()?.wire),
    examineCompanion(tab),
  ]);
  const unavailableOperations = tab.features.peek()?.connection.unavailableOperations.peek();
  return { ...evidence, status: tab.page.status.peek(), unavailableOperations, companion };
}

export function doctorProcedures(tab: Tab) {
  return { examine: procedure(NoInput, (): Promise<Evidence> => examineTab(tab)) };
}
