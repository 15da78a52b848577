import { defineText } from './text.ts';

export const shortcutText = defineText({
  en: {
    commands: { 'page-panel': 'Open the panel in dsh', 'side-panel': 'Open the side panel' },
    unset: 'No shortcut set',
  },
  zh: {
    commands: { 'page-panel': '打开 dsh 页内面板', 'side-panel': '打开侧边栏' },
    unset: '未设置快捷键',
  },
});
