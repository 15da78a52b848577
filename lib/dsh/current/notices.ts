import * as v from 'valibot';
import { Id } from '../../messages/fields.ts';
import type { HostNotice } from '../host.ts';
import { DshEvent } from '../schemas.ts';

const projection = { type: v.literal('projection'), sessionId: Id, seq: v.number() };

/** An item of the `$events` or `session/control` stream. */
const Item = v.object({
  value: v.union([
    v.object({ type: v.literal('emit'), event: Id, args: v.array(v.unknown()) }),
    v.object({ type: v.literal('queue'), sessionId: Id, items: v.array(v.unknown()) }),
    v.object({ ...projection, changes: v.array(v.object({ key: Id, val: v.optional(v.unknown()) })) }),
    v.object({ ...projection, key: Id, value: v.optional(v.unknown()) }),
  ]),
});

const Address = v.union([v.object({ sessionId: Id }), v.object({ childSessionId: Id })]);
const FollowedEvent = v.object({
  follow: v.object({ args: v.object({ request: v.object({ address: Address }) }) }),
  frame: v.object({ value: v.object({ event: DshEvent }) }),
});

/** From 0.4.1, the summary of a session that the host has unloaded. */
const UnloadedSummary = v.object({ sessionId: Id, agentAvailable: v.literal(false) });

/** `removed` means unloaded before 0.4.1 and deleted from then on, so the host has to be asked which. */
type ParsedNotice = HostNotice | { kind: 'removed'; sessionId: string };

function noticeOfEmit(name: string, args: unknown[]): ParsedNotice {
  const [subject, running] = args;
  if (v.is(Id, subject)) {
    if (name === 'api-session/status')
      return { kind: 'running', sessionId: subject, running: running === true };
    if (name === 'api-session/error') return { kind: 'error', sessionId: subject };
    if (name === 'api-session/removed') return { kind: 'removed', sessionId: subject };
  }
  if (name === 'api-session/added' && v.is(UnloadedSummary, subject))
    return { kind: 'unloaded', sessionId: subject.sessionId };
  return { kind: 'signal', name, args };
}

export function noticesOf(frame: unknown): ParsedNotice[] {
  if (v.is(FollowedEvent, frame)) {
    const { address } = frame.follow.args.request;
    const sessionId = 'sessionId' in address ? address.sessionId : address.childSessionId;
    return [{ kind: 'event', sessionId, event: frame.frame.value.event }];
  }
  if (!v.is(Item, frame)) return [];
  const { value: item } = frame;
  if (item.type === 'emit') return [noticeOfEmit(item.event, item.args)];
  const { sessionId } = item;
  if (item.type === 'queue') return [{ kind: 'queue', sessionId, items: item.items }];
  const changes = 'key' in item ? [{ key: item.key, val: item.value }] : item.changes;
  return changes.map(({ key, val }) => ({ kind: 'projection', sessionId, key, value: val, seq: item.seq }));
}
