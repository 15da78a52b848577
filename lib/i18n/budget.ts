import type { Budget, Period } from '../usage/budget.ts';
import { formatAmount } from '../usage/format.ts';
import { defineText, LANGUAGE_TAGS, type Language } from './text.ts';

export const budgetText = defineText({
  en: {
    reached: (period: Period, level: number): string =>
      `${period === 'daily' ? 'Daily' : 'Monthly'} budget ${level === 100 ? 'reached' : 'at 80%'}`,
    spentOf: (spent: string, limit: string) => `${spent} of ${limit}`,
    doesNotStop: 'A budget does not stop agents. At 100% it only pauses auto-continue.',
  },
  zh: {
    reached: (period, level) =>
      `${period === 'daily' ? '今日' : '本月'}预算${level === 100 ? '已用完' : '已用 80%'}`,
    spentOf: (spent, limit) => `已用 ${spent}，预算 ${limit}`,
    doesNotStop: '预算不会让正在运行的任务停下，用完后只会暂停自动继续。',
  },
});

export function budgetAlert({ period, level, spent, limit, currency }: Budget) {
  const inLanguage = (language: Language) => {
    const text = budgetText[language];
    const amount = (value: number) => formatAmount(value, currency, LANGUAGE_TAGS[language]);
    return {
      title: text.reached(period, level),
      message: `${text.spentOf(amount(spent), amount(limit))}\n${text.doesNotStop}`,
    };
  };
  return { en: inLanguage('en'), zh: inLanguage('zh') };
}
