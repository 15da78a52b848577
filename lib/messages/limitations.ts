import * as v from 'valibot';
import { Id, upTo } from './fields.ts';

/** Something that Lifeline cannot do on a host: one of its operations, a repair, or a hook of the companion. */
export const Limitation = v.object({ kind: v.picklist(['operation', 'repair', 'hook']), id: Id });
export type Limitation = v.InferOutput<typeof Limitation>;

export const Limitations = upTo(128, Limitation);

/** The hook id that stands for a companion of another protocol version, of which no hook can be used. */
export const COMPANION_VERSION = 'version';

/** Whether a repair or a hook in this state should work and does not. */
export const isBroken = ({ state }: { state: string }): boolean => state === 'no-match' || state === 'failed';
