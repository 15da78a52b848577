import { defineText } from './text.ts';

export const commonText = defineText({
  en: {
    name: 'Lifeline',
    requests: 'Requests',
    usage: 'Usage',
    settings: 'Settings',
    hosts: 'Hosts',
    doctor: 'Doctor',
    loading: 'Loading…',
    couldNotLoad: 'This could not be loaded',
    tryingAgain: 'Lifeline keeps trying.',
    tryAgain: 'Try again',
    reload: 'Reload tab',
    limited: 'Limited',
    link: { connecting: 'Connecting', live: 'Live', reconnecting: 'Reconnecting', down: 'Host unreachable' },
  },
  zh: {
    name: 'Lifeline',
    requests: '请求',
    usage: '用量',
    settings: '设置',
    hosts: '主机',
    doctor: '诊断',
    loading: '加载中…',
    couldNotLoad: '加载失败',
    tryingAgain: '正在自动重试。',
    tryAgain: '重试',
    reload: '刷新页面',
    limited: '功能受限',
    link: { connecting: '正在连接', live: '已连接', reconnecting: '正在重连', down: '无法连接主机' },
  },
});
