import * as v from 'valibot';
import { GAPS } from '../engine/gaps.ts';
import { Count, Id, Text, Time, upTo } from '../messages/fields.ts';
import { onPosted, post } from '../messages/page-channel.ts';

const MAX_LENGTH = 16_000;
const MAX_ENTRIES = 64;

const LinkEvent = v.variant('kind', [
  v.object({ kind: v.literal('live'), time: Time }),
  /** Dials that failed in a row. `time` is the last one's. */
  v.object({ kind: v.literal('refused'), time: Time, count: Count }),
  v.object({
    kind: v.literal('drop'),
    time: Time,
    code: Count,
    livedMs: v.number(),
    quietMs: v.number(),
    /** A history had been asked for on this socket, and had not come. */
    awaitingHistory: v.boolean(),
  }),
]);

/** What only the page script can know. It travels as the channel's `diagnosis`. */
const PageRecord = v.object({
  timeline: upTo(MAX_ENTRIES, LinkEvent),
  roundTrips: upTo(MAX_ENTRIES, v.number()),
  dshVersion: v.optional(Id),
  /** What the page's own world still lacks. */
  gaps: upTo(MAX_ENTRIES, v.picklist(GAPS)),
  /** Of the session on screen. */
  history: v.optional(v.object({ state: Text, code: v.optional(Text), message: v.optional(Text) })),
  /** Whether dsh's own socket carries anything. */
  carrier: v.picklist(['checking', 'alive', 'dead', 'unknown']),
});

export type LinkEvent = v.InferOutput<typeof LinkEvent>;
export type Drop = Extract<LinkEvent, { kind: 'drop' }>;
export type PageRecord = v.InferOutput<typeof PageRecord>;

const Posted = v.pipe(v.string(), v.maxLength(MAX_LENGTH), v.parseJson(), PageRecord);

/** The page script answers at once, and again when it has checked its socket. Without one, this gives nothing. */
export async function askPageScript(deadline: AbortSignal): Promise<PageRecord | undefined> {
  const asking = new AbortController();
  let record: PageRecord | undefined;
  await new Promise<void>((resolve) => {
    const take = (text: string) => {
      const posted = v.safeParse(Posted, text, { abortEarly: true });
      if (posted.success) record = posted.output;
      if (record?.carrier !== 'checking') resolve();
    };
    onPosted('diagnosis', take, asking.signal);
    deadline.addEventListener('abort', () => resolve());
    post('diagnose');
    if (!record) resolve();
  });
  asking.abort();
  return record;
}
