import { GAPS, lacks } from '../engine/gaps.ts';
import { fillSmallGaps } from '../engine/small-fills.ts';
import { defineText } from '../i18n/text.ts';
import { post } from '../messages/page-channel.ts';
import { defineRepair, NOT_NEEDED } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Missing browser features',
    fixes: 'dsh never connects over plain http, or in an older browser.',
  },
  zh: { name: '浏览器功能缺失', fixes: '通过普通 http 或较旧的浏览器访问时，dsh 始终连不上。' },
});

let hasFilled = false;

/** What it fills stays until the page is reloaded: taking an API from a running dsh would break it. */
export const engineGaps = defineRepair({
  id: 'engine-gaps',

  detect() {
    const gaps = GAPS.filter(lacks);
    return gaps.length > 0 || hasFilled ? { target: gaps } : NOT_NEEDED;
  },

  apply(gaps, run) {
    hasFilled = true;
    fillSmallGaps();
    post('fill');
    for (const gap of gaps) if (!lacks(gap)) run.steppedIn();
    const left = gaps.filter(lacks);
    if (left.length > 0) throw new Error(`Still missing: ${left.join(', ')}`);
  },
});
