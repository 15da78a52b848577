import { defineText } from './text.ts';

export const popupText = defineText({
  en: {
    master: 'Lifeline on or off',
    off: 'Lifeline is off. dsh behaves as it does without it.',
    notDsh: 'This tab is not dsh',
    notDshHint: 'Run “dsh web” and open the address that it prints.',
    late: 'This tab was open before Lifeline started. It needs one reload.',
    repairs: 'Repairs',
    openSidePanel: 'Open the side panel',
    states: {
      active: 'Active',
      'not-needed': 'Not needed here',
      'no-match': 'No match: dsh has changed',
      failed: 'Failed',
      off: 'Off',
      starting: 'Starting',
    },
    steppedIn: (count: number) => `stepped in ${count === 1 ? 'once' : `${count} times`}`,
  },
  zh: {
    master: '开启或关闭 Lifeline',
    off: 'Lifeline 已关闭，dsh 保持原样运行。',
    notDsh: '当前标签页不是 dsh',
    notDshHint: '运行“dsh web”，然后打开它给出的地址。',
    late: '此标签页在 Lifeline 启动前就已打开，需要刷新一次。',
    repairs: '修复项',
    openSidePanel: '打开侧边栏',
    states: {
      active: '已生效',
      'not-needed': '此处无需修复',
      'no-match': '未匹配：dsh 已变更',
      failed: '出错',
      off: '已关闭',
      starting: '正在启动',
    },
    steppedIn: (count: number) => `已介入 ${count} 次`,
  },
});
