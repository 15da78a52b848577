import { MAX_AMOUNT } from './preferences.ts';

export type AmountProblem = 'not-a-number' | 'ambiguous' | 'too-large';

const SIGNS = /^(us\$|[$¥×x*]|usd|cny|rmb)|(美元|[元倍×x$¥]|usd|cny|rmb)$/g;
const GROUPED_WITH_COMMAS = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const GROUPED_WITH_POINTS = /^[1-9]\d{0,2}(\.\d{3})+,\d+$/;

/** Reads a price or a budget as people type it. An empty field has no value. */
export function parseAmount(typed: string): { value: number | undefined } | { problem: AmountProblem } {
  let text = typed.normalize('NFKC').toLowerCase().replace(/[\s']/g, '').replaceAll('。', '.');
  if (!text) return { value: undefined };
  text = text.replace(SIGNS, '');
  // A thousand in one country, and one in another.
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) return { problem: 'ambiguous' };
  if (GROUPED_WITH_COMMAS.test(text)) text = text.replaceAll(',', '');
  else if (GROUPED_WITH_POINTS.test(text)) text = text.replaceAll('.', '');
  text = text.replace(',', '.');
  if (!/^(\d+\.?\d*|\.\d+)(e-\d+)?$/.test(text)) return { problem: 'not-a-number' };
  return Number(text) > MAX_AMOUNT ? { problem: 'too-large' } : { value: Number(text) };
}
