import { defineText } from './text.ts';

export const welcomeText = defineText({
  en: {
    title: 'Lifeline is installed',
    lead: 'It works by itself on every dsh page on this computer.',
    looking: 'Looking for dsh…',
    running: (host: string) => `dsh is running at ${host}`,
    needsLogin: 'It wants a login. Open the link that “dsh web” printed when it started.',
    needsReload: 'Its open tab needs one reload.',
    open: 'Open dsh',
    absent: 'No dsh is running on its usual port',
    start: 'Start it in a terminal, and this page will find it:',
    elsewhere:
      'On another port, just open it. On another machine, open it and choose “Enable on this site” in Lifeline’s toolbar popup.',
    promises: [
      ['History loads, and links heal', 'No more “Loading history…”, and no frozen page after sleep.'],
      ['No failure goes unseen', 'Failed requests of all sessions come to one inbox, in the side panel.'],
      ['Usage adds up', 'Tokens, speed and cost, with each request counted once.'],
    ],
    privacy: 'Lifeline talks only to your dsh, and keeps its data in this browser.',
  },
  zh: {
    title: 'Lifeline 已安装',
    lead: '在本机的 dsh 页面上自动生效，无需设置。',
    looking: '正在查找 dsh…',
    running: (host: string) => `已找到 dsh：${host}`,
    needsLogin: '需要登录，请打开“dsh web”启动时给出的链接。',
    needsReload: '已打开的标签页需要刷新一次。',
    open: '打开 dsh',
    absent: '默认端口上没有正在运行的 dsh',
    start: '请在终端中启动，本页会自动检测：',
    elsewhere:
      '若使用其他端口，直接打开即可。若 dsh 在另一台机器上，请先打开其页面，再点击工具栏中的 Lifeline 图标，选择“在此网站启用”。',
    promises: [
      ['历史照常载入，断线自动恢复', '不再卡在“载入历史…”，休眠唤醒后页面也不会假死。'],
      ['请求失败，一个不漏', '所有会话的失败请求都汇总在浏览器侧边栏。'],
      ['用量一目了然', 'Token、速度和费用，每个请求只计一次。'],
    ],
    privacy: 'Lifeline 只与你的 dsh 通信，数据仅存于此浏览器。',
  },
});
