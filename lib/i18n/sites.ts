import { defineText } from './text.ts';

export const sitesText = defineText({
  en: {
    none: 'No hosts yet',
    howToAdd:
      'dsh on this computer works by itself. For another host, open it and choose “Enable on this site” in Lifeline’s popup.',
    states: {
      loopback: 'This computer: always enabled',
      enabled: 'Enabled, on every port of this name',
      withdrawn: 'The browser’s permission is gone. Open the host and enable it again.',
    },
    name: 'Name (optional)',
    nameOf: (origin: string) => `Name of ${origin}`,
    remove: 'Remove',
  },
  zh: {
    none: '暂无主机',
    howToAdd:
      '本机上的 dsh 无需设置。如需添加其他主机，请先打开其页面，再点击工具栏中的 Lifeline 图标，选择“在此网站启用”。',
    states: {
      loopback: '本机，始终启用',
      enabled: '已启用，适用于此主机名的所有端口',
      withdrawn: '浏览器授权已被撤销，请打开该主机的页面重新启用。',
    },
    name: '名称（可选）',
    nameOf: (origin: string) => `${origin} 的名称`,
    remove: '移除',
  },
});
