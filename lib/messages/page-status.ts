import * as v from 'valibot';
import { LINK_STATES } from '../link/link.ts';
import { Count, Id, Text, upTo } from './fields.ts';

const RepairStatus = v.object({
  id: Id,
  /** `starting` stands for `no-match` while dsh may yet bring what the repair looks for. */
  state: v.picklist(['active', 'not-needed', 'no-match', 'failed', 'off', 'starting']),
  reason: v.optional(Text),
  count: Count,
});

const Notice = v.object({
  repair: Id,
  kind: v.picklist(['history-slow', 'history-failed', 'view-failed', 'fork-failed']),
  code: v.optional(Text),
  message: v.optional(Text),
  canRetry: v.boolean(),
});

/** All that the page script says about its page. */
export const PageStatus = v.object({
  wire: v.optional(v.picklist(['current', 'legacy'])),
  link: v.picklist(LINK_STATES),
  /** The page script came after dsh had started, so its hooks are missing until a reload. */
  late: v.boolean(),
  openSessionId: v.optional(Id),
  repairs: upTo(32, RepairStatus),
  notices: upTo(32, Notice),
});

export type RepairStatus = v.InferOutput<typeof RepairStatus>;
export type Notice = v.InferOutput<typeof Notice>;
export type PageStatus = v.InferOutput<typeof PageStatus>;
