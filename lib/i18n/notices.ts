import { defineText } from './text.ts';

export const noticeText = defineText({
  en: {
    titles: {
      'history-slow': 'This history is slow to load',
      'history-failed': 'This history could not be loaded',
      'view-failed': 'Part of dsh could not load or save',
      'fork-failed': 'The session could not be forked',
      'host-down': 'The dsh host is not answering',
      late: 'Lifeline needs one reload',
    },
    slow: 'The host has not answered yet. The request is left running.',
    down: 'Lifeline keeps trying, and the page will catch up by itself. Your draft is kept.',
    late: 'This tab was open before Lifeline started.',
    fromHost: 'The connection works, but the host could not read this session. Lifeline has not changed it.',
    fromPage: 'dsh’s page could not process what the host sent.',
    inTransit: 'The request timed out, or its answer arrived broken.',
    gone: 'The host no longer has this session.',
    noAnswer:
      'The connection works, but the host never answered for this session, however often it was asked.',
    tooLarge:
      'dsh’s heartbeat cuts the connection before this large history has arrived. On the host, add this to $DSH_HOME/profiles/web/cordis.patch.yml and restart dsh:',
  },
  zh: {
    titles: {
      'history-slow': '历史载入较慢',
      'history-failed': '无法载入此会话的历史',
      'view-failed': 'dsh 的部分内容加载或保存失败',
      'fork-failed': '无法创建会话分支',
      'host-down': 'dsh 主机没有响应',
      late: '刷新页面后 Lifeline 才能生效',
    },
    slow: '主机尚未响应，请求仍在进行中。',
    down: 'Lifeline 会持续重试，恢复后页面将自动补齐内容，草稿不会丢失。',
    late: '此标签页在 Lifeline 启动前就已打开。',
    fromHost: '连接正常，但主机无法读取此会话。Lifeline 未对它做任何改动。',
    fromPage: 'dsh 页面无法处理主机发来的数据。',
    inTransit: '请求超时，或响应在传输中损坏。',
    gone: '此会话在主机上已不存在。',
    noAnswer: '连接正常，但多次请求后主机仍未返回此会话。',
    tooLarge:
      '此会话的历史较大，还没传完连接就被 dsh 的心跳检测切断了。请在主机的 $DSH_HOME/profiles/web/cordis.patch.yml 中加入以下内容，然后重启 dsh：',
  },
});
