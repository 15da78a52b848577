import type { Context } from './dsh.ts';

export const name = 'lifeline-companion';

/** dsh refuses to start when a plugin fails to load, so the rest is loaded where a fault can be caught. */
export async function apply(ctx: Context): Promise<void> {
  try {
    const { start } = await import('./start.ts');
    start(ctx, import.meta.dirname);
  } catch (error) {
    console.error('[Lifeline] The companion did not start. dsh carries on without it.', error);
  }
}
