import { useState } from 'preact/hooks';
import type { Refusal } from '../../lib/requests/card.ts';
import { messageOf } from '../../lib/util/async.ts';

/** Runs calls to the hub, and keeps the reason why the last one did not go through. */
export function useAction() {
  const [refusal, setRefusal] = useState<Refusal>();
  const run = (call: Promise<unknown>) => {
    setRefusal(undefined);
    return call.then(
      (result) => setRefusal((result ?? undefined) as Refusal | undefined),
      (error) => setRefusal({ kind: 'host', reason: messageOf(error) }),
    );
  };
  return [run, refusal] as const;
}
