import { defineText } from './text.ts';

export const fieldText = defineText({
  en: {
    saving: 'Saving…',
    saved: 'Saved',
    failed: (reason: string) => `Not saved yet, trying again. ${reason}`,
    'not-a-number': () => 'Type a number, or leave it blank.',
    separator: () => 'Type a whole number, with no comma, point or space.',
    'out-of-range': (min: number, max: number) => `Type a number from ${min} to ${max}.`,
  },
  zh: {
    saving: '正在保存…',
    saved: '已保存',
    failed: (reason) => `尚未保存，正在重试。${reason}`,
    'not-a-number': () => '请输入数字，或留空。',
    separator: () => '请输入整数，不要带逗号、小数点或空格。',
    'out-of-range': (min, max) => `请输入 ${min} 到 ${max} 之间的数字。`,
  },
});

export const requestSettingsText = defineText({
  en: {
    auto: 'Auto-continue',
    autoOn: 'Continue after a passing fault',
    autoHint:
      'Rate limits, provider errors, timeouts, lost connections, and cut or empty replies. Each attempt is a new turn and may be billed.',
    cap: 'Attempts in a row, per session',
    firstWait: 'First wait, in seconds',
    firstWaitHint: 'Doubles each time, and is never shorter than the provider asks for.',
    retries: 'On each host',
    retriesHint: 'Saved on the host, for everyone who uses it.',
    noHosts: 'Open dsh in a tab to change its retries.',
    'no-tab': 'No tab is connected to this host.',
    locked:
      'dsh lets only a page on its own machine change settings. Open it there, or through an SSH tunnel to 127.0.0.1.',
    noProviders: 'This host has no provider set up.',
    count: 'Retry count',
    countHint: (count: number) => `Blank leaves dsh’s value, ${count}.`,
    cutStreams: 'Also retry cut replies',
    cutStreamsHint: 'The part that arrived may be billed again.',
    longWaits: 'Wait out long rate limits',
    longWaitsHint: (minutes: number) =>
      `Waits up to ${minutes} minutes between retries. Otherwise dsh gives up when asked to wait over 10 seconds.`,
    endless: 'dsh is set to retry this provider without end, so these have no effect.',
    fault: (fault: string) => `dsh ignores the saved policy (${fault}).`,
    restore: 'Restore the earlier value',
    switches: {
      pill: 'Pill in the dsh page',
      'requests-panel': 'Requests panel',
      'usage-panel': 'Usage panel',
      'auto-open': 'Open the panel when this session fails',
      notifications: 'Notifications',
    },
  },
  zh: {
    auto: '自动继续',
    autoOn: '遇到暂时性故障时自动继续',
    autoHint: '适用于限流、提供方故障、超时、连接中断、回复中断或为空。每次都是新的一轮，可能产生费用。',
    cap: '每个会话连续尝试上限',
    firstWait: '首次等待（秒）',
    firstWaitHint: '之后逐次翻倍，且不短于提供方要求的时间。',
    retries: '主机设置',
    retriesHint: '保存在主机上，对该主机的所有用户生效。',
    noHosts: '在标签页中打开 dsh 后即可修改重试设置。',
    'no-tab': '没有标签页连接到这台主机。',
    locked: 'dsh 只允许从本机修改设置。请在它所在的电脑上打开，或通过 SSH 隧道访问 127.0.0.1。',
    noProviders: '这台主机尚未配置提供方。',
    count: '重试次数',
    countHint: (count) => `留空则沿用 dsh 的设置（${count} 次）。`,
    cutStreams: '回复中断时也重试',
    cutStreamsHint: '已收到的部分可能被重复计费。',
    longWaits: '长时间限流时继续等待',
    longWaitsHint: (minutes) =>
      `两次重试之间最多等待 ${minutes} 分钟。关闭时，需等待 10 秒以上的请求会直接失败。`,
    endless: 'dsh 已设为对该提供方无限重试，以下设置不会生效。',
    fault: (fault) => `已保存的策略无效，dsh 不会采用（${fault}）。`,
    restore: '恢复原值',
    switches: {
      pill: '在 dsh 页面显示状态按钮',
      'requests-panel': '请求面板',
      'usage-panel': '用量面板',
      'auto-open': '当前会话失败时自动打开面板',
      notifications: '系统通知',
    },
  },
});
