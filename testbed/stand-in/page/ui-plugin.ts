import type { Context } from '@deepseek-ai/cordis';
import type { Remote } from '../client/remote.ts';
import { conversation } from './ui/conversation.ts';
import { questions } from './ui/questions.ts';
import type { Sessions } from './ui/sessions.ts';
import { sidebar } from './ui/sidebar.ts';

export const inject = ['sessions', 'remote'];

export function apply(ctx: Context) {
  const sessions = ctx.get<Sessions>('sessions');
  const cards = questions(sessions, ctx.get<Remote>('remote'));
  document.getElementById('root')?.append(sidebar(sessions), conversation(sessions, cards));
  document.body.toggleAttribute('data-ds-dark-theme', matchMedia('(prefers-color-scheme: dark)').matches);
  if (navigator.language.startsWith('zh')) document.documentElement.lang = 'zh-CN';
  // For tests only: dsh has no such global.
  Object.assign(globalThis, { standIn: sessions });
}
