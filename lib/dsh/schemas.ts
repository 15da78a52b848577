import * as v from 'valibot';
import { Id, lenient, MAX_TIME, Time } from '../messages/fields.ts';

/** An array from which the entries that do not fit are left out, so that one odd entry spoils no other. */
export function listOf<Schema extends v.GenericSchema>(entry: Schema) {
  return v.pipe(
    v.array(v.unknown()),
    v.transform((entries) =>
      entries.flatMap((candidate): v.InferOutput<Schema>[] => {
        const result = v.safeParse(entry, candidate);
        return result.success ? [result.output] : [];
      }),
    ),
  );
}

export interface DshEvent {
  type: string;
  seq: number;
  time: number;
  data?: unknown;
}

/** Checked by hand: one page can hold 30,000 events, and a schema for each would stall dsh's page. */
export const DshEvent = v.custom<DshEvent>((event) => {
  const { type, seq, time } = (event ?? {}) as Record<string, unknown>;
  const isPlaced = typeof seq === 'number' && Number.isSafeInteger(seq) && seq >= 0;
  return typeof type === 'string' && isPlaced && typeof time === 'number' && time >= 0 && time <= MAX_TIME;
});

export const Projections = v.object({
  asOfSeq: v.optional(v.number()),
  values: v.record(v.string(), v.unknown()),
});
export type Projections = v.InferOutput<typeof Projections>;

export const SessionRow = v.object({
  sessionId: Id,
  /** The last human prompt, not the last event. */
  updatedAt: Time,
  running: v.boolean(),
  blank: v.optional(v.boolean()),
  cwd: v.optional(v.string()),
  parentSessionId: v.optional(Id),
  origin: v.optional(v.string()),
  /** Hints, which may lag or be missing for a cold session. */
  projections: lenient(Projections),
});
export type SessionRow = v.InferOutput<typeof SessionRow>;

/** A fork has a parent too. */
export const isSubagent = ({ origin }: SessionRow): boolean => origin === 'subagent';

export const SessionList = v.object({ items: listOf(SessionRow) });
