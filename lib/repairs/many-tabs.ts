import { defineText } from '../i18n/text.ts';
import { defineRepair, NOT_NEEDED } from './repair.ts';

export const text = defineText({
  en: { name: 'More than five tabs', fixes: 'A sixth dsh tab makes every tab hang.' },
  zh: { name: '多标签页卡死', fixes: '打开第六个 dsh 标签页后，所有标签页都会卡住。' },
});

type Word = { claim: number } | { data: string } | 'vacant';

/**
 * Each dsh tab holds one HTTP stream open, and a browser has six connections for an origin, so a sixth tab
 * hangs them all. One tab, the newest or last focused, holds the stream and passes on what it says.
 */
export const manyTabs = defineRepair({
  id: 'many-tabs',

  detect: ({ pluginFeed }) => (pluginFeed ? { target: pluginFeed } : NOT_NEEDED),

  apply(feed, run) {
    const channel = new BroadcastChannel(`dsh-lifeline:${feed.url}`);
    const say = (word: Word) => channel.postMessage(word);
    /** When this tab took the stream. Of two claims that cross, the later one stands. */
    let claimedAt: number | undefined;
    let newestClaim = 0;

    const claim = () => {
      if (claimedAt) return;
      claimedAt = newestClaim = Math.max(Date.now(), Math.ceil(newestClaim) + 1) + Math.random();
      say({ claim: claimedAt });
      feed.connect((data) => run.signal.aborted || say({ data }));
    };
    const release = () => {
      claimedAt = undefined;
      feed.disconnect();
    };
    const leave = () => {
      if (claimedAt) say('vacant');
      release();
    };

    run.listen(channel, 'message', (event) => {
      const word: Word = (event as MessageEvent).data;
      if (word === 'vacant') {
        const vacated = newestClaim;
        run.after(Math.random() * 500, () => newestClaim === vacated && claim());
      } else if ('data' in word) {
        feed.deliver(word.data);
      } else {
        newestClaim = Math.max(newestClaim, word.claim);
        if (!claimedAt) return;
        // The other tab may have opened too late to hear our claim.
        if (word.claim < claimedAt) return say({ claim: claimedAt });
        release();
        run.steppedIn();
      }
    });
    run.listen(window, 'focus', claim);
    run.listen(window, 'pagehide', leave);
    run.listen(document, 'freeze', leave);
    run.onEnd(() => {
      channel.close();
      feed.connect();
    });
    claim();
  },
});
