import { findingText } from './causes.ts';
import { defineText } from './text.ts';

export const doctorText = defineText({
  en: {
    cause: findingText.en,
    verdicts: { ready: 'Ready', degraded: 'Degraded', failed: 'Failed' },
    layers: { browser: 'Browser', network: 'Network', access: 'Access', dsh: 'dsh', companion: 'Companion' },
    run: 'Run the doctor',
    back: 'Back',
    checking: 'Checking the browser, the network and the host…',
    checkAgain: 'Check again',
    couldNotRun: 'The doctor could not run',
    healthy: 'The browser, the connection and the host are all in order.',
    showFix: 'Open the doctor',
    findings: 'Findings',
    notes: 'Good to know',
    environment: 'Environment',
    repairs: 'Repairs',
    roundTrips: 'Round trips',
    earlier: 'This tab’s link',
    timeline: 'Timeline',
    upstream: 'Change 3080 if dsh uses another port.',
    copy: 'Copy',
    copyReport: 'Copy report',
    copied: 'Copied',
    copyByHand: 'The browser refused to copy. Select the text and copy it yourself.',
    events: {
      live: 'Connected',
      refused: (count: number): string =>
        count === 1 ? 'Could not connect' : `Could not connect, ${count} times`,
      drop: (lived: number, quiet: number, code: number) =>
        `Closed after ${lived} s, quiet for ${quiet} s (code ${code})`,
    },
  },
  zh: {
    cause: findingText.zh,
    verdicts: { ready: '一切正常', degraded: '部分受限', failed: '无法使用' },
    layers: { browser: '浏览器', network: '网络', access: '访问权限', dsh: 'dsh', companion: '配套插件' },
    run: '开始诊断',
    back: '返回',
    checking: '正在检查浏览器、网络和主机…',
    checkAgain: '重新检查',
    couldNotRun: '无法运行诊断',
    healthy: '浏览器、连接和主机均正常。',
    showFix: '查看诊断',
    findings: '诊断结果',
    notes: '提示',
    environment: '环境',
    repairs: '修复项',
    roundTrips: '往返耗时',
    earlier: '本页连接',
    timeline: '时间线',
    upstream: '如果 dsh 使用其他端口，请替换 3080。',
    copy: '复制',
    copyReport: '复制报告',
    copied: '已复制',
    copyByHand: '无法自动复制，请选中文字后手动复制。',
    events: {
      live: '已连接',
      refused: (count: number) => (count === 1 ? '连接失败' : `连续 ${count} 次连接失败`),
      drop: (lived: number, quiet: number, code: number) =>
        `连接 ${lived} 秒后断开，断开前 ${quiet} 秒无数据（代码 ${code}）`,
    },
  },
});

export type DoctorText = typeof doctorText.en;
