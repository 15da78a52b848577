import type { Context } from '@deepseek-ai/cordis';
import { Connection } from '../client/connection.ts';

export function apply(ctx: Context) {
  const connection = new Connection();
  addEventListener('online', () => connection.setOnline(true));
  addEventListener('offline', () => connection.setOnline(false));
  ctx.provide('connection', connection);
}
