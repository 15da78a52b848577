import type { Context, Session } from '../dsh.ts';

const MAX_DEPTH = 32;

/** A subagent's parent, that one's parent, and so on. A fork also names a parent, but does not work for it. */
export function ancestorsOf(ctx: Context, session: Session): string[] {
  const ancestors: string[] = [];
  let header: Session['header'] | undefined = session.header;
  while (header?.origin === 'subagent' && header.parentSession && ancestors.length < MAX_DEPTH) {
    ancestors.push(header.parentSession);
    header = ctx.get('agents')?.get(header.parentSession)?.session.header;
  }
  return ancestors;
}
